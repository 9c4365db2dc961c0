import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "textcnn_v1/__init__.py").read_text())[0]
# TensorFlow has no build for Python 3.15 yet. There the package predicts, and does not train.
HAS_TENSORFLOW = "python_version < '3.15'"
DASK, SPACY = "dask[distributed]>=2027.1.0", "spacy>=3.8.21"
KERAS = "tf-keras>=2.22.0"
ONNX = ["onnx>=1.24.0", "onnxruntime>=1.32.0", "tf2onnx>=1.18.0", "tokenizers>=1.0.1"]

setup(
    name="textcnn-v1",
    version=VERSION,
    description="The classic TextCNN on TensorFlow's graph mode: faithful, fast and maintained",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.14",
    packages=find_packages(include=["textcnn_v1", "textcnn_v1.*"]),
    package_data={"textcnn_v1": ["py.typed", "data/sample.tsv", "lessons/britz/**/*"]},
    entry_points={"console_scripts": ["textcnn-v1 = textcnn_v1.cli.main:main"]},
    install_requires=[
        f"tensorflow>=2.22.1; {HAS_TENSORFLOW}",
        f"keras>=3.16.0; {HAS_TENSORFLOW}",
        f"protobuf>=7.37.1; {HAS_TENSORFLOW}",
        # TensorFlow 2.22 allows NumPy 2.6, but cannot be imported beside it.
        f"numpy>=2.5.5,<2.6; {HAS_TENSORFLOW}",
        "numpy>=2.6.0; python_version >= '3.15'",
        "filelock>=4.7.0",
        "joblib>=1.6.0",
        "matplotlib>=3.11.2",
        "msgspec>=0.23.0",
        "pooch>=1.9.0",
        "psutil>=7.2.2",
        "pyarrow>=27.0.0",
        "python-calamine>=0.12.0",
        "regex>=2027.1.8",
        "requests>=2.34.2",
        "scikit-learn>=1.10.0",
        "scipy>=1.18.1",
        "tabulate>=0.10.0",
        "threadpoolctl>=3.8.0",
        "tqdm>=4.70.2",
        "wcwidth>=0.9.7",
        "xlsxwriter>=3.3.8",
    ],
    extras_require={
        "dask": [DASK],
        "keras": [KERAS],
        "onnx": ONNX,
        "spacy": [SPACY],
        "tensorboard": ["tensorboard>=2.22.0"],
        "benchmark": [*ONNX, "fasttext>=0.9.3", "torch>=2.16.0"],
        "test": [
            DASK,
            KERAS,
            SPACY,
            *ONNX,
            "hypothesis>=6.179.0",
            "jupytext>=1.19.8",
            "pandas>=3.1.2",
            "pytest>=9.2.0",
            "pytest-xdist>=3.9.0",
        ],
        "lint": ["mypy>=2.5.0", "ruff>=0.17.9"],
    },
)
