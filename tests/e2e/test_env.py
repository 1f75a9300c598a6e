"""sonde env, run by real shells."""

import os
import shutil

import pytest

from harness import BUILD, PROGRAMS, run

EVALUATIONS = {"sh": 'eval "$("$SONDE" env)"', "bash": 'eval "$("$SONDE" env)"',
               "tcsh": 'eval "`$SONDE:q env --shell csh`"'}


def copy_tree(prefix):
    for folder in "bin", "lib", "include":
        shutil.copytree(BUILD / folder, prefix / folder, symlinks=True)
    return prefix / "bin" / "sonde"


def environment_after(shell, script, **variables):
    done = run([shell, "-fc", f"{script}\nenv -0"], env={"PATH": "/usr/bin:/bin", **variables})
    return dict(entry.split("=", 1) for entry in done.stdout.split("\0")[:-1])


@pytest.mark.parametrize("shell", EVALUATIONS)
def test_folders_come_first_once_whatever_their_names(shell, tmp_path):
    prefix = tmp_path / "it's  $HOME `id` \"!x\" \\ *"
    (tmp_path / "sonde").symlink_to(copy_tree(prefix))
    (prefix / "lib/sonde/aaa/bin").mkdir(parents=True)
    before = {"SONDE": str(tmp_path / "sonde"), "CPATH": "", "LIBRARY_PATH": "/a b:/c"}
    once = environment_after(shell, EVALUATIONS[shell], **before)
    assert once == environment_after(shell, "\n".join([EVALUATIONS[shell]] * 2), **before)
    for name, folder in [("CPATH", "include/sonde/gptl"), ("LD_LIBRARY_PATH", "lib/sonde/gptl"),
                         ("PKG_CONFIG_PATH", "lib/sonde/gptl/pkgconfig")]:
        assert str(prefix / folder) in once[name].split(":") and "" not in once[name].split(":")
    assert once["PATH"].startswith(f"{prefix}/lib/sonde/aaa/bin:")
    assert once["LIBRARY_PATH"].endswith(":/a b:/c")


@pytest.mark.parametrize("flags", ["$(pkg-config --cflags gptl) -lgptlf -lgptl",
                                   "$(pkg-config --cflags --libs gptl)"])
def test_fortran_program_builds_as_with_gptl(sonde, flags):
    script = f'{EVALUATIONS["sh"]}; gfortran "$0" {flags} && ./a.out'
    run(["sh", "-c", script, PROGRAMS / "gptl_fortran" / "calls.f90"], cwd=sonde.folder,
        env={**os.environ, "SONDE": str(sonde.path)})


def test_c_program_needs_no_path_and_no_fortran(sonde):
    script = f'{EVALUATIONS["sh"]}; gcc "$@" -lgptl && ./a.out && ldd a.out'
    sources = [PROGRAMS / "gptl_instrument" / name for name in ("driver.c", "jumps.c")]
    done = run(["sh", "-c", script, "sh", "-finstrument-functions", *sources], cwd=sonde.folder,
               env={**os.environ, "SONDE": str(sonde.path)})
    assert str(BUILD / "lib/sonde/gptl") in done.stdout and "gfortran" not in done.stdout


def test_only_the_named_tools(tmp_path):
    command = copy_tree(tmp_path)
    (tmp_path / "lib/sonde/other").mkdir()
    assert run([command, "env", "other"], env={}).stdout == "".join(
        f"export {name}='{tmp_path}/lib/sonde/other';\n"
        for name in ("LIBRARY_PATH", "LD_LIBRARY_PATH"))
    assert "'gtpl'" in run([command, "env", "gtpl"], status=2).stderr


def test_folder_that_no_search_path_can_hold(tmp_path):
    done = run([copy_tree(tmp_path / "a:b"), "env"], status=1)
    assert done.stdout == "" and "a:b" in done.stderr
