# conda env create -f environment.yml; conda activate course-report
# pip install --no-deps --no-build-isolation -e .
name: course-report
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - beautifulsoup4=4
  - filelock
  - html5lib=1.1
  - ipykernel=7.4  # with 7.0 to 7.3, builds hang
  - ipywidgets=8.1
  - joblib
  - jsonschema=4.24  # see constraints.txt
  - jupyterlab=4
  - lazy_loader
  - markdown-it-py
  - matplotlib-base=3.11
  - mpmath
  - nbclient
  - nbconvert-core=7
  - numba=0.68
  - numpy=2.4
  - orjson=3
  - pandas=3
  - papermill=2.7
  - pillow
  - psutil
  - pygments=2
  - scikit-learn=1.9
  - scipy=1.17
  - seaborn-base=0.13
  - sympy=1.14
  - threadpoolctl=3
  - tinycss2=1
  - tqdm=4
  - typst-py=0.15
  # To install the project itself without fetching anything more.
  - editables
  - hatchling
  - pip:  # conda-forge lacks these versions
      - django-static-mathjax==3.2.2.1
      - dukpy==0.6.0
