# micromamba create -f environment.yml && micromamba activate rmtlib
# Make uses this environment when it is active. A test keeps it in step with pyproject.toml.
name: rmtlib
variables:
  RMTLIB_CONDA: "yes" # how Make tells this environment from others
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  # The library. NumPy and SciPy follow the lock's series, since the outputs pin their digits.
  - joblib>=1.4
  - lazy-loader>=0.4
  - matplotlib-base>=3.9
  - networkx>=3.2
  - numpy=2.4
  - pandas>=2.2
  - psutil>=5.9
  - scipy=1.17
  - sympy>=1.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # Clusters
  - distributed
  # Notebooks
  - ipykernel
  - ipywidgets>=8
  - jupyterlab
  - nbconvert>=7.16
  - nbval>=0.11
  - papermill>=2.7
  - pytest
  - pytest-xdist
  - scikit-learn>=1.5
  # Development
  - hypothesis
  - mpmath
  - pyyaml
  - setuptools>=77
