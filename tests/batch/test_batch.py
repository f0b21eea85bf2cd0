import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.pictures import decoded, opened, photo, saved
from vqimage import compress, compress_many
from vqimage.batch import running
from vqimage.core.threads import cpu_quota

PNG, JPEG = saved(photo()), saved(photo(), "JPEG")


def make(*names, data=PNG):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def files(top):
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in Path(top).rglob("*") if path.is_file()}


def test_a_tree_is_mirrored_and_a_bad_file_stops_nothing(folder):
    make("a/x.png", "a/b/x.png", "a/notes.txt")
    make("a/bad.png", data=PNG[:999])
    outcomes = compress_many("a", "out")
    assert [bool(outcome.error) for outcome in outcomes] == [True, False, False]
    assert files("out") == dict.fromkeys(["x.png", "b/x.png"], compress(PNG).data)


@pytest.mark.parametrize("output", [None, "a/small"])
def test_a_second_run_does_not_pick_up_the_firsts_outputs(folder, output):
    make("a/x.png")
    compress_many("a", output)
    first = files("a")
    assert "exists" in compress_many("a", output)[0].error
    compress_many("a", output, force=True)
    assert files("a") == first


@pytest.mark.parametrize("output", [None, "out"])
def test_two_inputs_that_would_share_an_output_are_caught_first(folder, output):
    make("a/first.png", "a/x.png", "a/x.jpg")
    before = files(".")
    with pytest.raises(ValueError, match=r"x\.jpg and .*x\.png"):
        compress_many("a", output)
    assert files(".") == before


def test_a_jpeg_is_kept_unless_a_palette_file_is_asked_for(folder):
    make("x.jpg", data=JPEG)
    assert compress_many("x.jpg")[0].output is None
    assert compress_many("x.jpg", "out/")[0].kept
    assert files("out") == {"x.jpg": JPEG}
    for settings in ({"output": "y.png"}, {"format": "png"}, {"colors": 256}, {"palette": "#000,#fff"}):
        assert opened(compress_many("x.jpg", force=True, **settings)[0].output.read_bytes()).mode == "P"


def test_in_place_keeps_modes_links_and_formats_and_settles_at_once(folder):
    make("a/private.png", "a/.hidden/real.png")
    make("a/x.bmp", data=(bitmap := saved(photo(), "BMP")))
    Path("a/private.png").chmod(0o600)
    Path("a/link.png").symlink_to(".hidden/real.png")
    for _ in range(2):
        assert not any(outcome.error for outcome in compress_many("a", in_place=True))
        assert (found := files("a")).pop("x.bmp") == bitmap
        assert [np.array_equal(decoded(data), decoded(compress(PNG).data)) for data in found.values()] == [True] * 3
    assert stat.S_IMODE(Path("a/private.png").stat().st_mode) == 0o600
    assert Path("a/link.png").is_symlink()


@pytest.mark.parametrize("goal", [{"quality": 70}, {"max_size": "12kB"}, {"quality": 60, "max_size": "20kB"}])
def test_a_goal_in_place_is_not_pursued_twice(folder, goal):
    make("x.png")
    results = [compress_many("x.png", in_place=True, **goal) and decoded(Path("x.png").read_bytes()) for _ in range(3)]
    assert not np.array_equal(results[0], decoded(PNG))
    assert np.array_equal(results[0], results[2])


def test_a_shared_palette_is_the_same_in_every_file(folder):
    make("a/x.png")
    make("a/y.png", data=saved(255 - photo()))
    compress_many("a", "out", shared_palette=True, colors=32)
    first, second = (opened(data) for data in files("out").values())
    assert first.getpalette() == second.getpalette()
    assert len(np.union1d(first, second)) == 32


def test_only_so_many_jobs_are_in_flight(folder):
    make(*(f"a/{number}.png" for number in range(9)))
    steps = []

    class Counting(ThreadPoolExecutor):
        def submit(self, *work):
            steps.append(1)
            return super().submit(*work)

    with Counting(8) as executor:
        compress_many("a", executor=executor, jobs=3, on_done=lambda _: steps.append(-1))
    assert (np.cumsum(steps).max(), len(steps)) == (3, 18)


def test_a_dask_cluster_finishes_though_a_worker_is_killed(folder):
    distributed = pytest.importorskip("distributed")
    make(*(f"a/{number:02}.png" for number in range(12)))
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        cluster.get_client() as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(_):
            if victims:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        outcomes = compress_many("a", "out", executor=client.get_executor(), jobs=4, on_done=kill_one)
        for settings in ({"lossless": True, "max_pixels": 10**6}, {"in_place": True, "strip": True, "bits": 565}):
            there, here = (
                compress_many("a", exclude="0*", dry_run=True, executor=executor, **settings)
                for executor in (client.get_executor(), None)
            )
            assert [each.bytes_after for each in there] == [each.bytes_after for each in here] != [None] * 2
    assert [outcome.error for outcome in outcomes] == [None] * 12
    assert list(files("out").values()) == [compress(PNG).data] * 12


def test_large_images_wait_for_one_another(folder, monkeypatch):
    make(*(f"a/{number}.jpg" for number in range(6)), data=JPEG)
    monkeypatch.setattr(running, "MOST_PIXELS_IN_FLIGHT", 2 * 160 * 240)
    steps, submit = [], ThreadPoolExecutor.submit

    def counted(pool, work, *arguments):
        steps.extend([1] * (work is running.compress_bytes))
        return submit(pool, work, *arguments)

    monkeypatch.setattr(ThreadPoolExecutor, "submit", counted)
    compress_many("a", jobs=32, on_done=lambda _: steps.append(-1))
    assert (np.cumsum(steps).max(), len(steps)) == (2, 12)


def test_a_containers_quota_counts(tmp_path):
    def quota(name, **limits):
        for path, text in {"cgroup": "0::/pod/box\n", **limits}.items():
            make(tmp_path / name / path, data=text.encode())
        return cpu_quota(tmp_path / name, tmp_path / name / "cgroup")

    assert quota("free", **{"pod/box/cpu.max": "max 100000"}) is None
    assert quota("nested", **{"pod/box/cpu.max": "800000 100000", "pod/cpu.max": "150000 100000"}) == 2
    assert quota("old", **{"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}) == 1


def test_errors_name_arguments_as_the_caller_wrote_them(folder):
    with pytest.raises(TypeError, match="no setting 'colours'"):
        compress_many("badge.png", colours=4)
    make("badge-vq.png")
    assert compress_many("badge.png")[0].error.endswith("`force` replaces it")
