"""The window's frame rates, stalls and waits. Run it on a screen, or under xvfb-run."""

import itertools
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPointF, QTimer
from PySide6.QtWidgets import QApplication

from dentview.domain.marks import Label, having
from dentview.domain.patients import Identity, Role, User
from dentview.services import review
from dentview.services.launching import Request
from dentview.services.locations import shipped_models
from dentview.services.overlays import LAYERS
from dentview.ui.app import Launcher, prepare_process
from dentview.ui.theme import apply_theme
from tests.benchmarks.timing import milliseconds, report, write_sensor_series


def wait_until(done):
    """The seconds waited, and the milliseconds of each stall, longest first."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), done() and loop.quit()))
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], sorted((1000 * (b - a) for a, b in itertools.pairwise(ticks)), reverse=True)


def settle(window):
    def idle():
        busy = (
            window.intake.activities or window.desk.analyser.worker.unfinished or window.desk.pixels.worker.unfinished
        )
        calm[0] = 0 if busy else calm[0] + 1
        return calm[0] > 5

    calm = [0]
    return wait_until(idle)


def shown(action):
    def act_and_paint():
        action()
        for _ in range(3):
            QApplication.processEvents()

    return act_and_paint


def series(window, folder):
    window.serve(Request((folder / "first" / "right_premolar_bitewing.dcm",)))
    stalls = wait_until(lambda: window.desk.document and window.desk.document.reading)[1]
    report("Longest stalls while torch loads", f"{stalls[0]:.0f} ms, {stalls[1]:.0f} ms", "400 ms, 100 ms")
    window.intake.import_paths([folder / "first"])
    wait_until(lambda: window.desk.visit)
    window.show_page("Chart")
    seconds, stalls = settle(window)
    assert len(window.desk.review().documents) == 18
    assert not window.desk.review().unread
    report("18 sensor files to the finished chart", f"{seconds:.2f} s, longest stall {stalls[0]:.0f} ms", "3 s, 100 ms")
    crests = itertools.cycle(having(window.desk.findings.marks, Label.CREST))
    edit = shown(lambda: window.desk.edit("Edit", review.edited(crest := next(crests), crest)))
    report("An edit, stored and charted", f"{milliseconds(edit):.0f} ms", "50 ms")


def viewing(window):
    desk, canvas, signs = window.desk, window.picture.canvas, itertools.cycle((1, -1))
    desk.reveal(next(record for record in desk.records if record.name == "right_premolar_bitewing.dcm"))
    desk.restyle(layers=frozenset(LAYERS))
    settle(window)
    canvas.zoom_by(1.3)
    gestures = {
        "Pan": lambda: canvas.pan_by(QPointF(9, 5) * next(signs)),
        "Zoom": lambda: canvas.zoom_by(1.05 ** next(signs)),
        "Window": lambda: desk.restyle(tone=replace(desk.look.tone, black=desk.look.tone.black + 0.002)),
    }
    paints = []
    canvas.painted.connect(lambda: paints.append(1))
    for name, gesture in gestures.items():
        report(
            f"{name}, a bitewing with all overlays",
            f"{1000 / milliseconds(shown(gesture), runs=60):.0f} frames/s",
            "60",
        )
    assert len(paints) >= 180
    desk.restyle(loupe=True)
    sweep, frames = itertools.count(100, 4), []

    def move_loupe():
        canvas.loupe_at = QPointF(next(sweep), 250)
        canvas.repaint()
        frames.append(time.perf_counter())
        return len(frames) > 150

    seconds = wait_until(move_loupe)[0]
    report("The loupe, moving over new ground", f"{len(frames) / seconds:.0f} frames/s", "30")
    desk.restyle(loupe=False)
    desk.show(desk.records[0])
    waits = []
    for _ in range(12):
        settle(window)
        start = time.perf_counter()
        shown(lambda: desk.step(1))()
        assert canvas.pyramid is desk.pixels.peek(desk.document.subject) is not None
        waits.append(1000 * (time.perf_counter() - start))
    report("The next image", f"{sorted(waits)[6]:.0f} ms, at worst {max(waits):.0f} ms", "50 ms")


def large_workspace(window):
    desk, database, real = window.desk, window.desk.workspace.database, window.desk.patient
    facts, thumbnail = database.rows("SELECT facts, thumbnail FROM images LIMIT 1")[0]
    with database.transaction():
        for number in range(5000):
            patient = desk.workspace.patients.add(Identity(str(number), f"Name{number * 7919 % 5000}", "Given"))
            visit = desk.workspace.patients.visit_on(patient.id, desk.visit.day)
            rows = ((f"{number}-{index}", visit.id, facts, thumbnail) for index in range(20))
            database.connection.executemany("INSERT INTO images VALUES (?, ?, 'x', NULL, ?, '', NULL, ?)", rows)
    words = itertools.cycle(["n", "name4", "4321", "nobody"])
    report(
        "Search among 5,000 patients",
        f"{milliseconds(shown(lambda: window.patients.search.setText(next(words)))):.0f} ms",
        "100 ms",
    )

    def open_afresh():
        desk.open_list(None, None)
        desk.session.forget()
        desk.open_patient(real)

    report("Opening a patient among 100,000 images", f"{milliseconds(shown(open_afresh)):.0f} ms", "100 ms")


def main():
    prepare_process()
    apply_theme(application := QApplication(["dentview"]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sensor_series(folder / "first")
        window = (launcher := Launcher(shipped_models())).launch(folder / "workspace", Request())
        window.showNormal()
        window.resize(1366, 768)
        window.desk.session.switch_user(User("Benchmark", Role.DENTIST))
        settle(window)
        series(window, folder)
        viewing(window)
        if "--small" not in sys.argv:
            large_workspace(window)
        window.close()
    del launcher, application


if __name__ == "__main__":
    main()
