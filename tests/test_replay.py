"""--trace: which block is recorded, and the page itself in headless Chromium."""

import html
import json
import re
import shutil

import pytest
from harness import CUEMU, ROOT, build, execute

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

# Added to a copy of the page. `seen` collects what the test compares.
DRIVER = """<script>
const seen = {};
const press = (key, shiftKey) => document.dispatchEvent(new KeyboardEvent("keydown", {key, shiftKey}));
const text = id => document.getElementById(id).innerText;
function centre(array, cell) {
  const place = arrayView.placements[array], [x, y] = arrayView.corner(place, cell);
  return [x + place.width / 2, y + place.height / 2];
}
function clickCell(array, cell) {
  const [x, y] = centre(array, cell), box = byId("scroller").getBoundingClientRect();
  byId("scroller").dispatchEvent(new MouseEvent("click", {clientX: box.left + x, clientY: box.top + y}));
}
function rgbOf(array, cell) {
  const [x, y] = centre(array, cell), inset = arrayView.placements[array].width / 2 - 5;
  const rgb = byId("cells").getContext("2d").getImageData(x - inset, y, 1, 1).data.slice(0, 3);
  return "#" + [...rgb].map(part => part.toString(16).padStart(2, "0")).join("");
}
const colourOf = (array, cell) => Object.keys(colours).find(name => colours[name] === rgbOf(array, cell));
const allFrames = () => sequence.frames.map((_, at) => (jump(at), text("now")));
try { STEPS } catch (error) { seen.error = String(error); }
document.body.replaceChildren(element("pre", "", JSON.stringify(seen)));
</script>"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(
        tmp_path_factory.mktemp("replay"),
        ROOT / "tests" / "replay" / "kernels.cu",
        "--cuemu-locals",
    )


def trace(program, folder, *options):
    page = folder / "page.html"
    program.run(f"--trace={page}", *options)
    return page


def recording(page):
    return json.loads(re.search(r'"application/json">(.*?)</script>', page.read_text())[1])


def browse(page, steps, driver=DRIVER):
    driven = page.with_name("driven.html")
    driven.write_text(page.read_text() + driver.replace("STEPS", steps))
    done = execute(
        CHROMIUM,
        "--headless",
        "--no-sandbox",  # CI runs as root
        "--disable-gpu",
        "--disable-background-networking",
        "--window-size=1280,720",
        f"--user-data-dir={page.parent / 'profile'}",
        "--virtual-time-budget=60000",
        "--dump-dom",
        driven.as_uri(),
    )
    result = re.search("<pre[^>]*>(.*)</pre>", done.stdout)
    assert result, done.stderr
    seen = json.loads(html.unescape(result[1]))
    assert "error" not in seen, seen
    return seen


@pytest.mark.parametrize(
    ("options", "launch", "block"),
    [
        ([], 2, 2),
        (["--schedule=random", "--seed=5"], 2, 2),
        (["--disable=shared-race,shared-uninit"], 0, 0),
        (["--trace-kernel=cle*"], 0, 0),
        (["--trace-kernel=clean", "--trace-block=1"], 1, 1),
        (["--trace-launch=2", "--trace-block=3,0,0"], 2, 3),
    ],
)
def test_choice_of_block(program, tmp_path, options, launch, block):
    recorded = recording(trace(program, tmp_path, *options))
    assert (recorded["launch"], recorded["block"]) == (launch, [block, 0, 0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--trace=notes.txt"], "ends in .html"),
        (["--trace=missing/page.html"], "No such file"),
        (["--trace=page.html", "--trace-block=1;2"], "X,Y,Z"),
        (["--trace=page.html", "--trace-launch=9"], "no checked block matched"),
        (["--trace=page.html", "--fast"], "leave out --fast"),
        (["--trace-kernel=clean"], "need --trace"),
        (["--trace=page.html", "--trace-beside=missing.html"], "cannot read 'missing.html'"),
        (["--trace=page.html", f"--trace-beside={ROOT}/README.md"], "a page of one replay"),
    ],
)
def test_bad_options_are_named_and_write_nothing(program, tmp_path, options, cause):
    done = execute(CUEMU, "run", *options, program.path, cwd=tmp_path)
    assert cause in done.stderr
    assert done.returncode == 2
    assert not list(tmp_path.iterdir())


@needs_browser
def test_findings_cells_and_source(program, tmp_path):
    seen = browse(
        trace(program, tmp_path),
        """
        seen.injected = !!document.getElementById("injected");
        seen.source = text("source");
        press("t"); press("Home"); seen.start = [text("now"), colourOf(0, 0), colourOf(0, 1)];
        press("f"); seen.uninit = [text("now"), colourOf(0, 6), colourOf(0, 5)];
        press("f"); seen.race = [text("now"), colourOf(0, 1)];
        seen.line = document.querySelector(".line.current .number").textContent;
        press("ArrowUp"); seen.barrier = text("position"); seen.undone = colourOf(0, 1);
        clickCell(0, 1); seen.history = text("history");
        """,
    )
    assert not seen["injected"]
    assert "</script><img src=x id=injected><!--" in seen["source"]
    assert seen["start"] == ["Line 11: thread 0 writes cell[0] = 10.", "write", "unwritten"]
    assert seen["uninit"] == [
        "Line 14: thread 6 reads cell[6]. Nothing has written it.",
        "uninit",
        "read",
    ]
    assert "thread 3 reads cell[1] = -5. Race: thread 0 wrote it at line 16" in seen["race"][0]
    assert (seen["race"][1], seen["line"]) == ("race", "17")
    assert seen["undone"] == "read"
    assert seen["barrier"].endswith("barrier 2 of 2")
    assert seen["history"].strip().splitlines() == [
        "cell[1]: 2 writes, 2 reads",
        "line 11: thread 1 writes 11",
        "line 14: thread 1 reads 11",
        "line 16: thread 0 writes -5",
        "line 17: thread 3 reads -5 (race)",
    ]


@needs_browser
def test_bank_conflicts(program, tmp_path):
    seen = browse(
        trace(program, tmp_path, "--trace-launch=1", "--trace-block=1"),
        'seen.store = text("banks"); press("c"); seen.load = text("banks"); seen.now = text("now");'
        'press("b"); seen.colours = [0, 1, 32].map(cell => rgbOf(0, cell));',
    )
    assert "1 wavefront, no conflict" in seen["store"]
    assert "Warp 0: 32 wavefronts\n" in seen["load"]
    assert "Bank 0 is asked for 32 different words" in seen["load"]
    assert "The lanes are 32 words apart." in seen["load"]
    assert seen["now"] == (
        "Line 6: warp 0 reads 32 elements between tile[0][0] and tile[31][0]."
        " Bank conflict: the warp takes 32 wavefronts."
    )
    first, beside, below = seen["colours"]
    assert first == below != beside


def test_carved_arrays_are_shown_under_their_names(tmp_path):
    program = build(tmp_path, ROOT / "tests" / "cases" / "faults" / "carve_clobber_bug.cu")
    arrays = recording(trace(program, tmp_path))["arrays"]
    assert [(a["name"], a["extents"]) for a in arrays] == [("tile", [64]), ("weights", [72])]
    assert arrays[1]["offset"] == arrays[0]["offset"] + 256


@needs_browser
def test_values_keep_the_types_they_were_written_with(program, tmp_path):
    seen = browse(
        trace(program, tmp_path, "--trace-kernel=carved"),
        'seen.all = allFrames().join(" ");',
    )
    assert "storage[0] = 0.25." in seen["all"]
    assert re.search(r"storage\[1\][^=]*= 7\.", seen["all"])
    assert "points[1] = {1.5, -2}." in seen["all"]


@needs_browser
def test_an_atomic_does_not_initialise_unless_it_replaces(program, tmp_path):
    seen = browse(
        trace(program, tmp_path, "--trace-kernel=tally"),
        'seen.all = allFrames().map(now => now.split("updates ")[1]);',
    )
    assert seen["all"] == [
        "bins[0] to 5.",
        "bins[0] to 6.",
        "bins[1]. It was never given a first value.",
    ]


@needs_browser
def test_a_long_recording_says_what_it_left_out(program, tmp_path):
    seen = browse(
        trace(program, tmp_path, "--trace-kernel=busy", "--trace-limit=100000"),
        'press("t"); press("End"); seen.position = text("position"); seen.notice = text("notice");',
    )
    assert seen["position"].startswith("step 100,000 of 100,000")
    steps = 50 * 2 * (1024 + 32 + 1)
    assert (
        f"first 100,000 steps of single threads and leaves out {steps - 100000:,} more"
        in seen["notice"]
    )


@needs_browser
def test_steps_by_warp_with_their_origins_and_variables(program, tmp_path):
    seen = browse(
        trace(program, tmp_path, "--trace-kernel=tiles"),
        """
        seen.all = allFrames(); seen.count = sequence.writerOf(grids[2], 0, Infinity);
        seen.count = grids[2].textAt(0, seen.count, "", 7);
        jump(6); press("]"); seen.locals = text("locals").split("\\n");
        seen.map = text("globals"); seen.origin = originOf(grids[0], 17, sequence.writerOf(grids[0], 17, 6));
        press("t"); seen.thread = text("now");
        """,
    )
    assert [now.split(": ", 1)[1] for now in seen["all"][4:12]] == [
        (
            "warp 0 (16 lanes) writes 16 elements between tile[0][0] and tile[1][14],"
            " copied from 16 elements between matrix[0][0] and matrix[1][14]."
        ),
        "warp 0 atomically updates count.",
        (
            "warp 0 writes tile[0][0] to tile[1][15],"
            " copied from matrix[0][16] to matrix[0][31] and matrix[1][16] to matrix[1][31]."
        ),
        "warp 0 atomically updates count.",
        "warp 0 writes tile[0][0] to tile[1][15].",
        "warp 0 atomically updates count.",
        "warp 0 writes xs[0] to xs[31], after reading points[0] to points[31].",
        "warp 0 waits at the barrier.",
    ]
    assert len(seen["all"]) == 21 and seen["count"] == "192"
    assert seen["locals"] == [
        "thread 1",
        "round = 1",
        "rounds = 3",
        "x = 1",
        "y = 0",
        "half = -0.5",
    ]
    assert "drawn 40 wide" in seen["map"] and seen["origin"] == "57"
    assert seen["thread"].endswith("thread 1 writes tile[0][1] = 0, copied from matrix[0][17].")


# `until` waits for the other frame to have heard of a move.
PAIR_DRIVER = """<script>
const text = (pane, id) => frames[pane].document.getElementById(id).innerText;
const press = (pane, key) => frames[pane].document.dispatchEvent(new KeyboardEvent("keydown", {key}));
async function until(test) { while (!test()) await new Promise(done => setTimeout(done, 10)); }
onload = async () => {
  const seen = {};
  STEPS
  document.body.appendChild(document.createElement("pre")).textContent = JSON.stringify(seen);
  for (const frame of document.querySelectorAll("iframe")) frame.remove();
};
</script>"""


@needs_browser
def test_a_broken_and_a_fixed_replay_move_together(tmp_path):
    for name, options in (("bug", []), ("ok", ["--trace-beside=page.html"])):
        source = tmp_path / f"{name}.cu"
        sample = (ROOT / f"samples/tile_loop_{name}.cu").read_text()
        source.write_text(sample + "// ' &lt; </iframe><img id=injected>\n")
        execute(CUEMU, "run", "--trace=page.html", *options, source, cwd=tmp_path)
    seen = browse(
        tmp_path / "page.html",
        """
        await until(() => text(1, "locals").includes("base = 16"));
        seen.start = [text(0, "now"), text(1, "now")];
        press(1, "Home");
        await until(() => text(0, "position").startsWith("step 1 "));
        seen.source = text(0, "source"); seen.injected = !!document.getElementById("injected");
        """,
        PAIR_DRIVER,
    )
    broken, fixed = seen["start"]
    assert "warp 0 writes right[0][0] to right[1][15]. Race:" in broken
    assert "warp 0 writes right[0][0] to right[1][15], copied from b[768] to b[783]" in fixed
    assert "// ' &lt; </iframe><img id=injected>" in seen["source"] and not seen["injected"]


def test_recording_variables_changes_no_result(tmp_path):
    """A product that a variable holds is still fused into the sum that uses it."""
    source = """
        #include <cstdio>
        __global__ void k(float a) { float product = a * a; printf("%a\\n", product - 1.0f); }
        int main() { k<<<1, 1>>>(1.0001f); return cudaDeviceSynchronize(); }
    """
    plain, marked = (build(tmp_path, source, *flags).run() for flags in ([], ["--cuemu-locals"]))
    assert plain.stdout == marked.stdout != ""
