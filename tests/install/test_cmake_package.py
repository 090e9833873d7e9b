"""`cmake --install`, and C projects that use what it gives."""

import os
import re
from pathlib import Path

import pytest
from installing import ROOT, check_host_with_cmake, check_host_with_flags, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cmake")
    run("cmake", "--install", os.environ["OPFX_BUILD_DIR"], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def lib(prefix):
    return next(prefix.rglob("libopfx.so")).parent


def test_contents(prefix, lib):
    assert "[libopfx.so.0]" in run("readelf", "-d", lib / "libopfx.so.0")
    for name in ["libopfx.a", "libopfx_plugin.so", "libopfx_async_runtime.so"]:
        assert (lib / name).is_file()
    for header in (ROOT / "include").rglob("*.h"):
        assert (prefix / "include/opfx" / header.relative_to(ROOT / "include")).is_file()
    assert not list(prefix.rglob("*.py"))
    for library in lib.glob("*.so"):
        assert "python" not in run("ldd", library)


def test_find_package(prefix, tmp_path):
    check_host_with_cmake(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_pkg_config(lib, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "opfx", PKG_CONFIG_PATH=lib / "pkgconfig")
    check_host_with_flags(flags, tmp_path)


def test_a_static_host_has_one_mlir(prefix, tmp_path):
    check_host_with_cmake(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", "-DSTATIC=ON")
    assert not re.search("libopfx|libMLIR", run("ldd", tmp_path / "host"))


def test_the_archive_hides_private_names(lib):
    names = run("nm", "--defined-only", "--extern-only", "-j", lib / "libopfx.a").split()
    assert "opfxOptimize" in names
    assert [name for name in names if not name.startswith(("opfx", "mlir", "_Z"))] == []


def configure(folder, *options, status, **env):
    output = run("cmake", "-G", "Ninja", "-S", ROOT, "-B", folder, *options, status=status, **env)
    return " ".join(output.split())


def test_configuring_needs_no_python(tmp_path):
    configure(tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON", status=0)


@pytest.mark.parametrize("version", ["18.1.8", "23.0.0"])
def test_other_versions_are_refused(tmp_path, version):
    (tmp_path / "MLIRConfig.cmake").write_text(f"set(LLVM_VERSION {version})\n")
    output = configure(tmp_path / "build", f"-DMLIR_DIR={tmp_path}", status=1)
    assert f"MLIR {version} in {tmp_path} is not supported" in output
    assert "needs MLIR 19, 20, 21 or 22" in output


def test_the_wrong_compiler_family_is_refused(tmp_path):
    cache = Path(os.environ["OPFX_BUILD_DIR"], "CMakeCache.txt").read_text()
    if "OPFX_MLIR_COMPILER:STRING=Clang" not in cache:
        pytest.skip("GCC is the right family for this MLIR")
    output = configure(tmp_path / "told", "-DCMAKE_CXX_COMPILER=g++", status=1)
    assert "was built by Clang" in output
    assert "CXX compiler identification is Clang" in configure(tmp_path, status=0, CXX="g++")
