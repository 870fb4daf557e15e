"""Finding the build in a source checkout, and after an editable install."""

import os
import shutil
import subprocess
import sys
from fnmatch import fnmatch

import pytest

from harness import CASES, QUICK, verify


@pytest.fixture
def checkout(healthy, tmp_path):
    """A published build's files, laid out as a real checkout has them before installing."""
    lines = (CASES / "checkout-layout.tsv").read_text().splitlines()
    places = [line.split("\t") for line in lines if not line.startswith("#")]
    root = tmp_path / "pytorch"
    for file in [*healthy.glob("lib/lib*.so*"), *healthy.glob("include/**/*.h")]:
        name = file.relative_to(healthy)
        if place := next((place for pattern, place in places if fnmatch(name, pattern)), None):
            target = root.joinpath(place, *name.parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            target.symlink_to(file)
    for library in healthy.glob("lib/lib*.so*"):
        if not (root / "build/lib" / library.name).exists():
            (root / "build/lib" / library.name).symlink_to(library)
    (root / "third_party/fmt").mkdir(parents=True)
    (root / "third_party/fmt/include").symlink_to(healthy / "include")
    (root / "torch/lib/libshm").mkdir(parents=True)
    (root / "torch/CMakeLists.txt").touch()
    (root / "torch/__init__.py").touch()
    return root


def install(checkout, healthy, folder):
    (folder / "lib").mkdir(parents=True, exist_ok=True)
    for library in (checkout / "build/lib").iterdir():
        (folder / "lib" / library.name).symlink_to(library.resolve())
    (folder / "include").symlink_to(healthy / "include")


def own_copy(link):
    original = link.resolve()
    link.unlink()
    return shutil.copy(original, link)


def loaded_from(run, folder):
    return run.code == 0 and run.check("build/load")["message"].startswith(str(folder))


@pytest.mark.parametrize("inside", [".", "build", "aten/src/ATen", "build/aten/src"])
def test_a_checkout_that_is_not_installed_is_found_from_any_folder_in_it(checkout, healthy, inside):
    run = verify("--filter", "build", *QUICK, cwd=checkout / inside, env={"CONDA_PREFIX": healthy})
    assert loaded_from(run, checkout / "build/lib") and "(from the checkout" in run.out, run
    assert run.check("build/headers")["status"] == "pass"
    assert "not installed yet" in run.check("build/cmake-config")["message"]


def test_a_checkout_that_is_not_built_is_no_reason_to_take_another_libtorch(healthy, tmp_path):
    (tmp_path / "aten/src/ATen").mkdir(parents=True)
    run = verify(cwd=tmp_path / "aten", env={"CONDA_PREFIX": healthy})
    assert run.code == 2 and "build it first" in run.err, run


def test_an_installed_copy_that_differs_from_the_build_folder_is_a_warning(checkout, healthy):
    install(checkout, healthy, checkout / "torch")
    installed = own_copy(checkout / "torch/lib/libc10.so")
    subprocess.run(["patchelf", "--set-rpath", "$ORIGIN:/elsewhere", installed], check=True)
    assert verify(*QUICK, cwd=checkout).check("build/checkout")["status"] == "pass"

    rebuilt = own_copy(checkout / "build/lib/libc10.so")
    rebuilt.write_bytes(rebuilt.read_bytes().replace(b"Exception raised", b"exception raised"))
    os.utime(installed, (0, 0))
    run = verify(*QUICK, cwd=checkout)
    assert run.code == 0 and run.ids("warn") == ["build/checkout"], run
    assert (
        "took torch/lib, which differs from build/lib in libc10.so" in run.out
        and "build/lib is newer" in run.out
    )


@pytest.mark.parametrize("has_loader_paths", [False, True])
def test_an_editable_install_has_its_libraries_in_site_packages(
    checkout, healthy, tmp_path, has_loader_paths
):
    """The finder does as scikit-build-core's does."""
    site = tmp_path / "site-packages"
    install(checkout, healthy, site / "torch")
    shutil.rmtree(checkout / "build")
    modules = {"torch": str(checkout / "torch/__init__.py")}
    if not has_loader_paths:
        modules["torch._C"] = str(site / "torch/_C.so")
    paths = [str(checkout / "torch"), str(site / "torch")] if has_loader_paths else []
    (site / "sitecustomize.py").write_text(
        "import sys, importlib.util\n"
        "class Finder:\n"
        "    def find_spec(name, path=None, target=None):\n"
        f"        if name not in {modules}: return None\n"
        f"        spec = importlib.util.spec_from_file_location(name, {modules}[name])\n"
        f"        spec.loader.paths = {paths}\n"
        "        return spec\n"
        "sys.meta_path.insert(0, Finder)\n"
    )
    arguments = ("--filter", "build/load", *QUICK)
    assert loaded_from(verify("--python", sys.executable, *arguments, env={"PYTHONPATH": site}), site)
    assert loaded_from(verify(*arguments, cwd=checkout / "aten", env={"PYTHONPATH": site}), site)
