"""conda's, Debian's and Homebrew's packages."""

import zipfile
from pathlib import Path

import pytest
from binaries import conda, deb, elf, in_nested_zips, library, macho, tarball

from harness import DEBIAN, published, verify

MULTIARCH = "usr/lib/x86_64-linux-gnu"


def audit(path):
    return verify("--suite", "audit", "--torch", path)


@pytest.mark.parametrize("suffix", [".conda", ".tar.bz2"])
def test_a_conda_package_with_its_dependencies_and_platform(tmp_path, suffix):
    files = {"lib/libtorch_cpu.so": elf(needs=["libsleef.so.3"], versions={"libc.so.6": "GLIBC_2.28"})}

    def failures(depends, **options):
        return audit(conda(tmp_path, files, depends, suffix=suffix, **options)).ids("fail")

    assert failures(["sleef >=3.9,<4.0a0", "__glibc >=2.28,<3.0.a0"]) == []
    assert failures(["libuv", "some-tool"]) == ["audit/needed"]
    assert failures(["sleef", "__glibc >=2.17,<3.0.a0"]) == ["audit/glibc"]
    assert failures(["sleef"], subdir="linux-aarch64") == ["audit/architecture"]
    files = {"lib/libc10.dylib": macho(minimum="13.0")}
    assert failures(["__osx >=13.0"], subdir="osx-arm64") == []
    assert failures(["__osx >=11.0"], subdir="osx-arm64") == ["audit/min-os"]


def test_a_dependency_of_another_name_may_have_the_library(tmp_path):
    files = {"lib/libtorch_cpu.so": elf(needs=["libunheard.so.1"])}
    run = audit(conda(tmp_path, files, ["vendor-runtime"]))
    assert run.ids("warn") == ["audit/needed"] and "vendor-runtime" in run.out, run
    assert audit(conda(tmp_path, files, ["libgcc"])).ids("fail") == ["audit/needed"]


def test_a_debian_package_with_its_dependencies_and_links(tmp_path):
    files = {
        f"{MULTIARCH}/libtorch_cpu.so.2.6": elf(needs=["libc10.so.2.6", "libglog.so.1"]),
        f"{MULTIARCH}/libc10.so.2.6": Path(f"/{MULTIARCH}/libc10.so.2.6.0"),
        f"{MULTIARCH}/libc10.so.2.6.0": library("linux", "libc10.so.2.6", 'extern "C" void f0() {}'),
    }
    depends = "libc6 (>= 2.34),\n libgoogle-glog0v6t64 (>= 0.6) | other:any"
    run = audit(deb(tmp_path / "good", files, depends))
    assert run.code == 0 and len(run.report["binaries"]) == 2, run
    assert audit(deb(tmp_path / "lacks", files, "libc6")).ids("fail") == ["audit/needed"]
    assert audit(deb(tmp_path / "arm", files, depends, "arm64")).ids("fail") == ["audit/architecture"]
    other = {"a.so": elf(needs=["libprotobuf.so.32"])}
    assert audit(deb(tmp_path / "old", other, "libprotobuf23")).ids("fail") == ["audit/needed"]
    del files[f"{MULTIARCH}/libc10.so.2.6"]
    assert "libc10.so.2.6 is not in the package" in audit(deb(tmp_path / "link", files, depends)).out


def test_a_keg_may_link_other_kegs(tmp_path):
    content = macho(needs=["/opt/homebrew/opt/libomp/lib/libomp.dylib"], rpath="/opt/homebrew/lib")
    for folder, code in (("Cellar/pytorch/2.6.0", 0), ("libtorch", 1)):
        (tmp_path / folder / "lib").mkdir(parents=True)
        (tmp_path / folder / "lib/libtorch_cpu.dylib").write_bytes(content)
        assert verify("--suite", "audit", "--strict", "--torch", tmp_path / folder).code == code
    for name in ("/private/tmp/build/libc10.dylib", "/opt/homebrew/opt/pytorch/lib/libshm.dylib"):
        lib = tmp_path / "Cellar/pytorch/2.6.0/lib"
        (lib / "libtorch_cpu.dylib").write_bytes(macho(needs=[name]))
        (lib / "libc10.dylib").write_bytes(library("macos", "/private/tmp/build/libc10.dylib"))
        assert audit(lib.parent).ids("fail") == ["audit/needed"]
    bottle = {
        "pytorch/2.6.0/INSTALL_RECEIPT.json": "{}",
        "pytorch/2.6.0/lib/libtorch_cpu.dylib": macho(
            needs=["@@HOMEBREW_PREFIX@@/opt/sleef/lib/libsleef.dylib"]
        ),
    }
    (tmp_path / "bottle.tar.gz").write_bytes(tarball(bottle, "w:gz"))
    assert audit(tmp_path / "bottle.tar.gz").code == 0


@pytest.mark.parametrize("make", [conda, deb])
def test_limits_and_damage(tmp_path, make):
    content = in_nested_zips(elf(), 3)
    run = audit(make(tmp_path / "deep", {"a.zip": content}))
    assert run.code == 2 and "nested deeper" in run.err, run

    path = make(tmp_path / "cut", {"lib/a.so": elf()})
    path.write_bytes(path.read_bytes()[:-300])
    assert audit(path).code != 0

    path = make(tmp_path / "climbs", {"lib/a.so": elf(), "../../outside": "x"})
    assert audit(path).ids("fail") == ["audit/integrity"]
    assert "cannot unpack" in verify("--torch", path).err


def test_a_conda_package_that_unpacks_without_end(tmp_path):
    header = tarball({"huge": ""})[:512]
    huge = header[:124] + b"%011o\0" % (5 << 30) + header[136:148]
    huge += b"%06o\0 " % (sum(huge) + 256 + sum(header[156:])) + header[156:]
    with zipfile.ZipFile(tmp_path / "a.conda", "w") as archive:
        archive.writestr("pkg-a.tar.zst", huge + bytes(9999))
    run = audit(tmp_path / "a.conda")
    assert run.code == 2 and "unpacks to more than" in run.err, run


@pytest.mark.parametrize(
    "package, root, dependency",
    [
        ("file-conda:libtorch=2.13.0=cpu_generic*", "conda-2.13.0-generic", "sleef"),
        ("file-deb:libtorch1.13", DEBIAN, "libgloo0"),
    ],
)
def test_published_packages_pass_and_run_on_their_dependencies(package, root, dependency):
    run = verify("--suite", "audit", "--strict", "--torch", published(package))
    assert run.code == 0, run
    run = verify("--torch", published(package))
    assert run.code == 2 and dependency in run.err and "--sysroot" in run.err, run
    run = verify("--torch", published(package), "--sysroot", published(root), "--suite", "build,tensor")
    assert run.code == 0 and len(run.ids("pass", "tensor/*")) > 40, run
    assert any("/package-" in path and "libtorch_cpu" in path for path in run.report["torch"]["loaded"])
