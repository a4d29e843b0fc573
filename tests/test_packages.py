"""What quickstart asks of apt, and what the .deb needs."""

import shutil

import pytest
from harness import BUILD, ROOT, execute

# An apt that could only install OpenMP by removing another version of it.
APT = """#!/bin/sh
echo "$*" >>"$LOG"
case $* in *--no-remove*libomp*) exit 100 ;; esac
"""


def test_quickstart_removes_nothing_and_goes_on_without_openmp(tmp_path):
    for name, text in [("apt-get", APT), ("apt-cache", "#!/bin/sh\n")]:
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    script = """
        root=$1 PATH=$1:$PATH
        source "$2"
        as_root() { "$@"; }
        find_llvm_config() { false; }
        install_with_apt "$build_needs"
    """
    env = {"LOG": str(tmp_path / "log"), "CUEMU_LLVM": "21"}
    done = execute("bash", "-euc", script, "-", tmp_path, ROOT / "cmake/packages.sh", env=env)
    assert done.returncode == 0 and "going on without OpenMP" in done.stderr, done.stderr
    _update, needed, optional = (tmp_path / "log").read_text().splitlines()
    assert "--no-remove" in needed and "clang-21" in needed and "libomp" not in needed
    assert "--no-remove" in optional and "libomp-21-dev" in optional


@pytest.mark.skipif(
    not all(map(shutil.which, ["dpkg-deb", "file"])), reason="dpkg or file is not installed"
)
def test_deb_uses_openmp_only_while_it_is_installed(tmp_path):
    config, root = BUILD / "CPackConfig.cmake", tmp_path / "root"
    quick = ["-D", "CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF", "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"]
    done = execute("cpack", "--config", config, "-G", "DEB", "-B", tmp_path, *quick)
    assert done.returncode == 0, done.stdout + done.stderr
    (package,) = tmp_path.glob("*.deb")
    assert execute("dpkg-deb", "--raw-extract", package, root).returncode == 0
    fields = (root / "DEBIAN/control").read_text().splitlines()
    assert [field.split(":")[0] for field in fields if "libomp" in field] == ["Suggests"]

    def names_library():
        return library in (root / "usr/lib/cuemu/libcuemu-openmp.a").read_text()

    def configure():
        assert execute(root / "DEBIAN/postinst", env={"DPKG_ROOT": str(root)}).returncode == 0

    library = (root / "DEBIAN/triggers").read_text().split()[1]
    installed = root / library.lstrip("/")
    assert not names_library()
    installed.parent.mkdir(parents=True, exist_ok=True)
    installed.touch()
    configure()
    assert names_library()
    installed.unlink()
    configure()
    assert not names_library()
