"""Drives the page of `opstamp shard --html` in Chromium, and holds its placement to that of the C++."""

import json
import random
import re
import shlex
from collections import Counter

import pytest
from playwright.sync_api import expect

BLOCK = "--shape 96x96 --scheme block --grid 3x2 --shard-shape 64x64"
PAGE_LISTS_SLOTS = 16384

# Types each set of flags into the form, and returns what the page answers.
ANSWER_ALL = """(cases) => {
  const form = document.getElementById("spec");
  document.getElementById("json-details").open = true;
  return cases.map((flags) => {
    form.reset();
    for (const [flag, text] of Object.entries(flags)) form.elements[flag].value = text;
    form.dispatchEvent(new Event("input"));
    return ["json", "problem", "command"].map((id) => document.getElementById(id).textContent);
  });
}"""

PRESS_END_IN_EACH_VIEW = """async () => {
  await new Promise(requestAnimationFrame);
  for (const view of document.querySelectorAll(".sheet")) {
    view.dispatchEvent(new KeyboardEvent("keydown", { key: "End" }));
  }
  return document.getElementById("summary").textContent;
}"""


@pytest.fixture
def explore(opstamp, open_page, tmp_path):
    def open_explorer(flags, **options):
        opstamp("shard", *shlex.split(flags), "--html", tmp_path / "explorer.html")
        return open_page(tmp_path / "explorer.html", **options)

    return open_explorer


def as_flags(spec):
    flags = {}
    for key, value in spec.items():
        if key in ("grid", "elements"):
            flags["rectangle" if key == "grid" else "element"] = "; ".join(map(str, value))
        else:
            flags[key.replace("_", "-")] = str(value)
    return flags


def first_object(text):
    return json.JSONDecoder().raw_decode(text)[0]


def compare_with_cpp(page, opstamp, folder, specs):
    """Returns the page's answers, once each is seen to be that of the C++."""
    answers = []
    shown = page.evaluate(ANSWER_ALL, [as_flags(spec) for spec in specs])
    for i, (spec, (text, problem, command)) in enumerate(zip(specs, shown, strict=True)):
        answer = json.loads(text)
        status = 2 if "error" in answer else 0
        (folder / "spec.json").write_text(json.dumps(spec))
        printed = opstamp("shard", "--spec", folder / "spec.json", "--json", status=status)
        expected = first_object(printed)
        if i % 8 == 0:
            assert first_object(opstamp(*shlex.split(command)[1:], "--json", status=status)) == expected
        if expected.get("device_pages", 0) > PAGE_LISTS_SLOTS:
            expected.pop("pages", None)
        assert answer == expected, spec
        # A message about a single value names a flag in the page, and a key in the file.
        assert bool(problem) == bool(status) and (problem.startswith("--") or problem in printed), spec
        answers.append(answer)
    return answers


def random_spec(rng):
    def sometimes(chance, rare, usual):
        return rng.choice(rare) if rng.random() < chance else usual

    is_tiled = rng.random() < 0.55
    tile = sometimes(
        0.3, [[1, 16], [2, 32], [4, 16], [8, 32], [16, 16], [32, 16], [3, 32], [32, 8]], [32, 32]
    )
    rank = rng.choice([0, 1, 2, 2, 2, 3, 3, 4, 5])
    shape = [sometimes(0.02, [0], rng.randint(1, 3 if i < rank - 2 else 130)) for i in range(rank)]
    if shape and rng.random() < 0.15:
        shape[rng.randrange(rank)] = rng.choice([2**45, 2**53, 2**55]) + rng.randrange(1000)
        shape = sometimes(0.5, [[entry if entry > 130 else 1 for entry in shape]], shape)
    x, y = rng.randrange(3), rng.randrange(3)
    grid = [[x, y, x + rng.randrange(5), y + rng.randrange(4)]]
    grid += sometimes(0.2, [[[9, 0, 10, 2]], [[0, 8, 2, 8], [7, 7, 7, 7]], [[2, 2, 3, 3]]], [])
    dtypes = ["int32", "uint32", "float32", "bfloat16", "uint16", "uint8"]
    spec = {
        "shape": shape,
        "layout": "tile" if is_tiled else "row_major",
        "dtype": sometimes(0.3 if is_tiled else 0.05, ["bfloat8_b", "bfloat4_b"], rng.choice(dtypes)),
        "tile": tile,
        "scheme": rng.choice(
            ["interleaved", "height", "width", "block", "across", "across_except", "nd", "nd"]
        ),
        "grid": sometimes(0.03, [[[3, 0, 1, 0]], [[0, 0, 200, 200]], [[0, 0, 65536, 0]], [[1, 2]]], grid),
        "orientation": rng.choice(["row_major", "col_major"]),
        "shard_align": rng.choice(["none", "required", "recommended"]),
        "distribution": sometimes(0.3, ["grid_2d"], "round_robin"),
        "dims": [rng.randint(-max(rank, 1), rank) for _ in range(rng.randrange(3))],
        "memory_alignment": sometimes(0.05, [0, 2**32, 2**32 - 1], rng.choice([1, 16, 32, 48, 64])),
        "elements": [[rng.randrange(entry) for entry in shape] for _ in range(3 if all(shape) else 0)],
    }
    spec["elements"] += sometimes(0.03, [[shape], [[*shape, 0]]], [])
    if rng.random() < (0.95 if spec["scheme"] == "nd" else 0.4):
        steps = tile if is_tiled and rng.random() < 0.8 else [3, 7]
        shard = [rng.randint(1, 3) for _ in range(5)] + [step * rng.randint(1, 5) for step in steps]
        for i, scheme in ((-1, "height"), (-2, "width")):
            if spec["scheme"] == scheme and rank >= 2 and rng.random() < 0.6:
                shard[i] = -(-shape[i] // steps[i]) * steps[i]
        length = rng.randint(1, max(rank, 2)) if spec["scheme"] == "nd" else 2
        spec["shard_shape"] = sometimes(0.06, [[], [0, 32], [2**40, 2**40], shard], shard[-length:])
    return spec


def attributes(page, selector, name):
    return page.locator(selector).evaluate_all("(all, name) => all.map((n) => n.getAttribute(name))", name)


def test_the_port_gives_the_shared_cases(explore, opstamp, shared_data, tmp_path):
    files = sorted((shared_data / "sharding").glob("*.jsonl"))
    cases = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    assert len(cases) >= 160
    answers = compare_with_cpp(explore(BLOCK), opstamp, tmp_path, [case["input"] for case in cases])
    for case, answer in zip(cases, answers, strict=True):
        assert {key: answer[key] for key in case["expect"]} == case["expect"], case["id"]


def test_the_port_agrees_with_the_cpp_on_random_specs(explore, opstamp, tmp_path):
    rng = random.Random(1)
    specs = [random_spec(rng) for _ in range(600)]
    answers = compare_with_cpp(explore(BLOCK), opstamp, tmp_path, specs)
    outcomes = Counter(
        answer.get("error", spec["scheme"]) for spec, answer in zip(specs, answers, strict=True)
    )
    assert len(outcomes) == 7 + 9, f"every scheme and every error should occur: {outcomes}"
    assert sum(answer.get("bytes_per_core", 0) > 2**53 for answer in answers) >= 5


def test_odd_tensors_are_drawn_without_an_error(explore):
    page = explore(BLOCK)
    rng = random.Random(2)
    specs = [{"shape": []}, {"shape": [3, 0]}, {"shape": [], "layout": "row_major"}]
    for spec in specs + [random_spec(rng) for _ in range(25)]:
        answer = json.loads(page.evaluate(ANSWER_ALL, [as_flags(spec)])[0][0])
        summary = page.evaluate(PRESS_END_IN_EACH_VIEW)
        assert summary.startswith(f"{answer['num_pages']:,} page") if "num_pages" in answer else not summary


def test_the_views_show_what_the_cpp_prints(explore, opstamp):
    for flags in (
        "--shape 2x50x70 --tile 16x32 --grid 2x2 --rectangle 4,1,4,2 --element 1,37,55",
        "--shape 130x70 --scheme block --grid 4x3 --orientation col_major --element 127,20",
        "--shape 3x5x100 --layout row_major --scheme nd --shard-shape 2x2x40 --grid 5x2 --element 2,3,77",
    ):
        page = explore(flags)
        expected = json.loads(opstamp("shard", *flags.split(), "--json"))
        for (x, y), slots in zip(expected["cores"], expected["pages"], strict=True):
            core = f'[data-core="{expected["core_order"].index([x, y])}"]'
            pages = sorted(slot for slot in slots if slot is not None)
            assert page.locator(f".slot{core}").all_inner_texts() == [
                "" if slot is None else str(slot) for slot in slots
            ]
            assert page.inner_text(f".core-heading{core} span").split()[0] == str(len(pages))
            labels = page.locator(f".page{core}").all_inner_texts()
            assert [label.split() for label in labels] == [[str(p), f"({x},{y})"] for p in pages]
        row = opstamp("shard", *flags.split()).splitlines()[-1]
        index, number, within = re.match(r" *(\[.*\]) +(\d+) +(\d+)", row).groups()
        expect(page.locator("#readout")).to_contain_text(f"Element {index} → page {number}, index {within} ")


def test_pointing_lights_the_other_views(explore):
    page = explore(BLOCK)
    readout = page.locator("#readout")
    page.hover('#tensor [data-page="5"]')
    assert attributes(page, "#buffer .slot.lit", "data-slot") == ["2"]
    assert page.locator("#cores .lit").all_inner_texts() == ["1,0"]
    expect(readout).to_contain_text(re.compile(r"Element \[4[78], (79|80)\] → page 5"))

    page.locator("#elements > *").nth(8 * 32 + 6).hover()
    expect(readout).to_have_text(
        "Element [40, 70] → page 5, index 134 → shard 1 → core (1,0), slot 2, at byte 8,192"
    )
    page.hover('#cores [data-core="3"]')
    assert attributes(page, "#tensor .lit", "data-page") == ["6", "7"]
    expect(readout).to_have_text("Core (0,1) holds 2 pages in 1 shard, and 2 slots of padding")
    page.hover('#cores [data-core="2"]')
    expect(readout).to_contain_text("Core (2,0) is idle")
    page.hover('#buffer [data-core="1"][data-slot="1"]')
    expect(readout).to_contain_text("padding")
    assert attributes(page, "#tensor .lit", "data-page") == []

    page.click('#buffer [data-page="8"]')
    page.hover('#tensor [data-page="0"]')
    assert attributes(page, "#tensor .lit", "data-page") == ["8"]
    page.keyboard.press("Escape")
    page.hover('#tensor [data-page="1"]')
    assert attributes(page, "#buffer .slot.lit", "data-page") == ["1"]


def test_the_keyboard_reaches_every_view(explore):
    page = explore("--shape 40x70 --grid 2x2")
    page.locator("#steps button").last.focus()
    for keys, text in (
        ("Tab ArrowDown ArrowRight", "Page 4 → core (0,0), slot 1"),
        ("Tab ArrowDown", "Page 5 → core (1,0), slot 1"),
        ("Tab ArrowRight", "Element [32, 65] → page 5"),
        ("End", "Padding → page 5, index 1023"),
        ("Tab ArrowDown", "Core (1,1) holds 1 page"),
    ):
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.locator("#readout")).to_contain_text(text)


@pytest.mark.parametrize(
    ("flags", "count", "dealing"),
    [
        ("--shape 2x40x70 --grid 5x1", 8, "page p to core number p mod 5"),
        (BLOCK, 10, "by position"),
        ("--shape 2x64x96 --scheme nd --shard-shape 1x32x64 --grid 3x1", 10, "floor(k / 3) × 2"),
    ],
)
def test_each_step_adds_to_the_picture(explore, flags, count, dealing):
    page = explore(flags, reduced_motion="reduce")
    expect(page.locator("#steps button")).to_have_count(count)
    page.click("#steps button")
    parts = [".page > b", ".core-heading", ".slot > b", ".slot.padding"]
    seen = {}
    for _ in range(count):
        step = page.get_attribute("#views", "data-step")
        seen |= {part: step for part in parts if part not in seen and page.locator(part).first.is_visible()}
        assert (dealing in page.inner_text("#caption")) == (step == "deal")
        page.press("#next", "Enter")
    assert seen == dict(zip(parts, ["pages", "order", "deal", "reserve"], strict=True))


def test_play_moves_pages_and_pause_stops_them(explore):
    page = explore(BLOCK)
    views = page.locator("#views")
    states = "[...new Set(document.getAnimations().map((animation) => animation.playState))]"
    page.click("#back")
    page.evaluate("document.getElementById('play').click(); document.getElementById('play').click()")
    expect(views).to_have_attribute("data-step", "deal")
    assert page.evaluate(states) == ["paused"]
    last = page.locator('.slot[data-page="8"] > b')
    assert last.bounding_box()["x"] < page.locator("#buffer").bounding_box()["x"], "still over the tensor"

    page.click("#play")
    expect(page.locator("#play")).to_have_text("Pause")
    assert page.evaluate(states) == ["running"]
    page.evaluate("document.getAnimations().forEach((animation) => animation.updatePlaybackRate(20))")
    expect(views).to_have_attribute("data-step", "reserve")
    assert last.bounding_box()["x"] > page.locator("#buffer").bounding_box()["x"]
    page.click("#play")
    expect(views).to_have_attribute("data-step", "tensor")


def test_the_form_redraws_or_names_the_error(explore):
    page = explore(BLOCK)
    page.fill("[name=shard-shape]", "32x32")
    expect(page.locator("#problem")).to_contain_text("(too_many_shards)")
    expect(page.locator("#stage")).to_have_attribute("inert", "")
    page.fill("[name=shape]", "</script><img src=y>")
    expect(page.locator("#problem")).to_contain_text('"</script><img src=y>" is not a whole number')
    page.fill("[name=shape]", "4x6")
    page.select_option("[name=scheme]", "interleaved")
    page.select_option("[name=layout]", "row_major")
    expect(page.locator("#tensor .page")).to_have_count(4)
    expect(page.locator("#ignored")).to_contain_text("--shard-shape")
    expect(page.locator("#command")).to_have_text(
        "opstamp shard --shape 4x6 --layout row_major --grid 3x2 --shard-shape 32x32"
    )
    page.fill("[name=shape]", "0x6")
    expect(page.locator("#caption")).to_contain_text("The tensor is empty")
    page.click("text=Explore nd")
    expect(page.locator("#summary")).to_have_text("20 pages in 6 shards of [2, 32, 64], on 4 of 4 cores")
    page.click("#reset")
    expect(page.locator("#summary")).to_have_text("9 pages in 4 shards of [64, 64], on 4 of 6 cores")


def test_a_huge_tensor_shows_a_part_and_says_which(explore):
    page = explore(f"--shape {2**53 + 3}x1 --layout row_major --dtype uint8 --grid 128x128")
    assert page.locator("#views *").count() < 3000
    expect(page.locator("#tensor-note")).to_contain_text("of 9,007,199,254,740,995")
    expect(page.locator("#tensor-note")).to_contain_text("samples")
    page.press("#tensor", "End")
    expect(page.locator("#readout")).to_contain_text(f"Page {2**53 + 2} → core (2,0), slot {2**39}")
    assert attributes(page, "#buffer .slot.lit", "data-page") == [str(2**53 + 2)]
    page.click("#tensor-view .map")
    assert 0.45 < int(page.get_attribute("#tensor .page", "data-page")) / 2**53 < 0.55


def test_it_fits_a_laptop_in_both_themes(explore):
    page = explore(BLOCK, color_scheme="dark")
    box = page.locator("#views").bounding_box()
    assert box["y"] + box["height"] <= 768 and page.evaluate("document.body.scrollWidth") <= 1366
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.click("#theme")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
