from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="counting",
    ext_modules=[CUDAExtension("counting", ["count.cu", "step.cpp"])],
    cmdclass={"build_ext": BuildExtension},
)
