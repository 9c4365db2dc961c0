import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "textcnn_v1/__init__.py").read_text())[0]
DASK, SPACY = "dask[distributed]>=2024.1", "spacy>=3.7"

setup(
    name="textcnn-v1",
    version=VERSION,
    description="The classic TextCNN on TensorFlow's graph mode: faithful, fast and maintained",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.10",
    packages=find_packages(include=["textcnn_v1", "textcnn_v1.*"]),
    package_data={"textcnn_v1": ["py.typed", "data/sample.tsv"]},
    entry_points={"console_scripts": ["textcnn-v1 = textcnn_v1.cli.main:main"]},
    install_requires=[
        "tensorflow>=2.22,<3",
        "numpy>=1.26",
        "filelock>=3.12",
        "joblib>=1.4",
        "matplotlib>=3.7",
        "pooch>=1.8",
        "regex>=2023.10.3",
        "scikit-learn>=1.6",
        "tabulate>=0.9",
        "tqdm>=4.66",
        "wcwidth>=0.2.6",
    ],
    extras_require={
        "dask": [DASK],
        "spacy": [SPACY],
        "test": [DASK, SPACY, "hypothesis", "jupytext", "pandas", "pytest", "pytest-xdist"],
        "lint": ["mypy", "ruff"],
    },
)
