"""The wheel, the sdist and a git install, each in a new environment away from the checkout."""

import os
import re
import runpy
import shutil
import sys
import tarfile
import tempfile
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
from installing import HERE, ROOT, check_host_with_cmake, check_host_with_flags, other_python, run

ODS = """
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def My : Dialect { let name = "my"; }
def One : Op<My, "one", [Pure]> { let results = (outs I32); }
"""


@pytest.fixture(scope="module", autouse=True)
def shared_objects():
    """Lets these builds share their objects, through ccache."""
    with pytest.MonkeyPatch.context() as patch:
        if shutil.which("ccache"):
            patch.setenv("CMAKE_C_COMPILER_LAUNCHER", "ccache")
            patch.setenv("CMAKE_CXX_COMPILER_LAUNCHER", "ccache")
            patch.setenv("CCACHE_BASEDIR", tempfile.gettempdir())
            patch.setenv("SKBUILD_BUILD_DIR", "build/pip")
            patch.setenv("CMAKE_ARGS", "-DOPFX_WERROR=ON -DCMAKE_CXX_FLAGS_RELEASE=-O2")
        yield


def install(folder, *arguments, status=0, python=sys.executable):
    run(python, "-m", "venv", folder)
    return run(folder / "bin/pip", "install", *arguments, cwd=folder, status=status)


def check_command(env):
    """With declarations of the user's, bundled ones, and ones drafted from ODS."""
    (env / "my.opfx").write_text("my.one : pure\n")
    (env / "in.mlir").write_text('%0 = "my.one"() : () -> i32\n%1 = "my.two"() : () -> i32\n')
    output = run(env / "bin/opfx", "opt", "in.mlir", "-e", "my.opfx", cwd=env)
    assert "my.one" not in output and "my.two" in output
    (env / "in.mlir").write_text('%0 = "fir.undefined"() : () -> i32\n')
    assert "fir.undefined" not in run(env / "bin/opfx", "opt", "in.mlir", "-e", "fir", cwd=env)

    (env / "ops.td").write_text(ODS)
    run(env / "bin/opfx", "ods", "ops.td", "-o", "drafted.opfx", cwd=env)
    (env / "in.mlir").write_text('%0 = "my.one"() : () -> i32\n')
    assert "my.one" not in run(env / "bin/opfx", "opt", "in.mlir", "-e", "drafted.opfx", cwd=env)


def check_main_job(env):
    """Returns the files that the job mapped."""
    job = shutil.copy(HERE / "main_job.py", env)
    mapped = set(re.findall(r"/\S+", run(env / "bin/python", job, cwd=env)))
    assert [path for path in mapped if "libopfx" in path and not path.startswith(str(env))] == []

    check_command(env)
    check_host_with_flags(run(env / "bin/opfx", "config", "--cflags", "--libs"), env)
    cmake_dir = run(env / "bin/opfx", "config", "--cmake-dir").strip()
    check_host_with_cmake(env / "project", f"-Dopfx_DIR={cmake_dir}")
    return mapped


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    if "OPFX_DIST" in os.environ:
        return Path(os.environ["OPFX_DIST"])
    folder = tmp_path_factory.mktemp("dist")
    run(ROOT / "dev", "wheel", folder)
    return folder


@pytest.fixture(scope="module")
def wheel_env(dist, tmp_path_factory):
    env = tmp_path_factory.mktemp("wheel")
    [wheel] = dist.glob("opfx-*-cp311-abi3-manylinux*.whl")
    install(env, "--no-index", wheel)
    yield env
    shutil.rmtree(env)


def test_the_wheel_brings_its_own_mlir(wheel_env):
    llvm = [path for path in check_main_job(wheel_env) if re.search("libLLVM|libMLIR", path)]
    assert len(llvm) == 2 and all(path.startswith(str(wheel_env)) for path in llvm), llvm
    flags = run(wheel_env / "bin/opfx", "config", "--cflags").split()
    assert all(flag.startswith(f"-I{wheel_env}") for flag in flags), flags


def test_the_wheel_explains_that_it_has_no_plugin(wheel_env):
    output = run(wheel_env / "bin/opfx", "config", "--plugin", status=1)
    assert "needs a build against the system's MLIR" in output


def test_the_wheel_says_what_ods_lacks(wheel_env, tmp_path):
    (tmp_path / "ops.td").write_text(ODS)
    command = (wheel_env / "bin/opfx", "ods", "ops.td")
    assert "llvm-tblgen was not found" in run(*command, cwd=tmp_path, status=1, PATH=tmp_path)
    (tmp_path / "llvm-tblgen").write_text(f'#!/bin/sh\nexec {shutil.which("llvm-tblgen")} "$@"\n')
    (tmp_path / "llvm-tblgen").chmod(0o755)
    assert ".td files were not found" in run(*command, cwd=tmp_path, status=1, PATH=tmp_path)


def bundled(env):
    """The libraries that the wheel brought, by name."""
    paths = env.glob("lib/*/site-packages/opfx.libs/*")
    return {re.match(r"[\w+]+", path.name)[0]: path for path in paths}


def test_the_wheel_has_the_readme_and_the_licence_of_each_library(wheel_env):
    [metadata] = wheel_env.glob("lib/*/site-packages/opfx-*.dist-info")
    assert (ROOT / "README.md").read_text() in PathDistribution(metadata).read_text("METADATA")
    texts = {
        folder.name: "".join(path.read_text() for path in folder.iterdir())
        for folder in (metadata / "licenses").iterdir()
    }
    assert texts.keys() == bundled(wheel_env).keys() - {"libopfx_unused"}
    assert "Permission is hereby granted" in texts["libffi"]
    for name in "libLLVM", "libMLIR":
        assert "TERMS AND CONDITIONS" in texts[name] and "LLVM Exceptions" in texts[name]
    assert "Redistributions of source code" in texts.get("libzstd", texts["libLLVM"])


def test_a_library_with_no_licence_stops_the_bundling(tmp_path, monkeypatch):
    licences = runpy.run_path(str(ROOT / "scripts/bundle.py"))["licences"]
    monkeypatch.chdir(tmp_path)
    library, given = tmp_path / "lib/libmine.so", Path("licenses/libmine")
    given.mkdir(parents=True)
    with pytest.raises(SystemExit, match="put its text in licenses/libmine/"):
        licences("libmine", library)
    (given / "COPYING").write_text("Terms")
    assert licences("libmine", library) == [given / "COPYING"]


def test_every_file_of_the_wheel_has_a_use(dist):
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel:
        names = {name for name in wheel.namelist() if not name.endswith("/")}
        headers = {name for name in names if name.startswith("opfx/include/")}
        included = {
            f"opfx/include/mlir/{name}"
            for header in headers
            for name in re.findall(r'^#include "(.*)"', wheel.read(header).decode(), re.MULTILINE)
        }
    assert {name for name in headers - included if "/mlir-c/" not in name} == set()
    sources = run("git", "ls-files", "opfx", cwd=ROOT / "python").split()
    built = {name for name in names - headers - set(sources) if name.startswith("opfx/")}
    assert built == {
        "opfx/_build.py",
        "opfx/_opfx.abi3.so",
        "opfx/lib/libopfx.so",
        "opfx/lib/libopfx_async_runtime.so",
        "opfx/lib/cmake/opfx/opfxConfig.cmake",
        "opfx/lib/cmake/opfx/opfxConfigVersion.cmake",
        "opfx/lib/pkgconfig/opfx.pc",
    }
    assert all(re.match(r"opfx(\.libs|-.*\.dist-info)?/", name) for name in names)


def test_the_wheel_has_all_that_its_headers_include(wheel_env, tmp_path):
    [root] = wheel_env.glob("lib/*/site-packages/opfx/include/mlir")
    headers = [path for path in root.glob("mlir-c/**/*.h") if "Python" not in path.parts]
    (tmp_path / "all.c").write_text("".join(f'#include "{path}"\n' for path in headers))
    flags = run(wheel_env / "bin/opfx", "config", "--cflags").split()
    used = run("cc", "-M", tmp_path / "all.c", *flags).split()
    assert f"{root}/llvm-c/Core.h" in used
    assert not [
        path for path in used if re.search("/(llvm|mlir)", path) and str(wheel_env) not in path
    ]


def test_the_wheel_leaves_out_what_opfx_does_not_reach(wheel_env):
    libraries = bundled(wheel_env)
    assert libraries.keys() <= {"libLLVM", "libMLIR", "libffi", "libzstd", "libopfx_unused"}
    [extension] = wheel_env.glob("lib/*/site-packages/opfx/_opfx.abi3.so")
    loaded = run("ldd", extension)
    assert all(path.name in loaded for path in libraries.values())
    assert not re.search("lib(z3|xml2|edit|icu)", loaded)
    imported = run("nm", "--undefined-only", "--dynamic", libraries["libMLIR"])
    assert not re.search("Z3|windows_manifest", imported)
    # MLIR's one use of the line editor is the prompt of mlir-query.
    ours = wheel_env.glob("lib/*/site-packages/opfx/lib/*.so")
    imported = run("nm", "--undefined-only", "--dynamic", *ours)
    assert not re.search("Z3|windows_manifest|LineEditor|mlirQueryMain", imported)


@pytest.mark.parametrize("version", ["3.12", "3.13", "3.14", "3.15"])
def test_the_wheel_on_later_pythons(dist, tmp_path, version):
    install(tmp_path, "--no-index", *dist.glob("*.whl"), python=other_python(version))
    run(tmp_path / "bin/python", HERE / "main_job.py", cwd=tmp_path)
    check_command(tmp_path)
    shutil.rmtree(tmp_path)


def test_a_free_threaded_python_is_refused(dist, wheel_env, tmp_path):
    python = other_python("3.14t")
    output = install(tmp_path, *dist.glob("*.tar.gz"), python=python, status=1)
    assert "opfx needs the GIL" in output
    assert "not a supported wheel" in run(
        tmp_path / "bin/pip", "install", *dist.glob("*.whl"), status=1
    )
    [packages] = wheel_env.glob("lib/*/site-packages")
    output = run(python, "-c", "import opfx", PYTHONPATH=packages, status=1)
    assert "ImportError: opfx needs the GIL" in output


@pytest.fixture(scope="module")
def source_env(dist, tmp_path_factory):
    env = tmp_path_factory.mktemp("sdist")
    install(env, *dist.glob("*.tar.gz"))
    yield env
    shutil.rmtree(env)


def test_sdist(dist, source_env):
    check_main_job(source_env)
    assert run(source_env / "bin/opfx", "config", "--plugin").startswith(str(source_env))
    with tarfile.open(*dist.glob("*.tar.gz")) as sdist:
        assert not [name for name in sdist.getnames() if re.search(r"/(build|\.venv)/", name)]
        shipped = {name.partition("/")[2] for name in sdist.getnames()}
    assert {str(path.relative_to(ROOT)) for path in ROOT.glob("dialects/**/*.opfx")} <= shipped


@pytest.fixture(scope="module")
def git_env(tmp_path_factory):
    env = tmp_path_factory.mktemp("git")
    install(env, f"git+file://{ROOT}")
    yield env
    shutil.rmtree(env)


def test_git(git_env):
    check_main_job(git_env)


def test_without_mlir_the_error_names_the_package(dist, tmp_path, monkeypatch):
    monkeypatch.delenv("MLIR_DIR", raising=False)
    nothing = f"-DCMAKE_FIND_ROOT_PATH={tmp_path} -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"
    monkeypatch.setenv("CMAKE_ARGS", nothing)
    output = install(tmp_path, *dist.glob("*.tar.gz"), status=1)
    assert "MLIR was not found" in output and "apt install libmlir-22-dev" in output


@pytest.fixture(scope="module")
def jaxlib(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jaxlib")
    run(sys.executable, "-m", "pip", "install", "--no-compile", "--target", folder, "jaxlib")
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize("order", ["opfx.ir jaxlib.mlir.ir", "jaxlib.mlir.ir opfx.ir"])
@pytest.mark.parametrize("env", ["wheel_env", "source_env", "git_env"])
def test_beside_jaxlib(env, order, jaxlib, request):
    python = request.getfixturevalue(env) / "bin/python"
    run(python, HERE / "beside_jaxlib.py", *order.split(), PYTHONPATH=jaxlib)
