"""Getting started: the doctor, the demo, the lessons and JupyterLab."""
