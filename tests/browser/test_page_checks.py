"""The everyday checks, on pages whose answers are known. One capture serves them all."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from mihenk.audit.rubric import parse_rubric
from mihenk.browser.capture import capture

HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title>'
    '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
)
SEEN = """plain grey veiled edge escaped field tick icon fancy made ring host frame framed skeleton
    spinner wrapper drawn tall dots"""
UNSEEN = "ghost covered clear folded unframed shut nothing left drawer absent"
NEITHER = "mostly stuck foot scrolled deep"
SIGHTS = {
    **{f"visible #{name}": "pass" for name in SEEN.split()},
    **{f"visible #{name}": "fail" for name in f"{UNSEEN} {NEITHER}".split()},
    **{f"hidden #{name}": "pass" for name in UNSEEN.split()},
    **{f"hidden #{name}": "fail" for name in f"plain grey framed {NEITHER}".split()},
    **dict.fromkeys(
        [
            "visible .many",
            "visible #host::part(label)",
            "visible role=button[name='Go']",
            "hidden .sr",
            'text "Saved 12 items" #plain',
            'text "Light, grey." #grey',
            'text "Total" #white',
            'text "Veiled"',
            'text "Edge" #edge',
            'text "3 notes" #reader',
            'text "First" #dots',
            'text "BUY NOW" #loud',
            'text "Buy now" #loud',
            'text "Ada" #field',
            'text "Search" #empty',
            'text "alpha" #long',
            'text "one" #patched',
            'text "Two" #pick',
            'text "A note" #area',
            'text "Fancy" #fancy',
            'text "Required" #made',
            'text "In slotted" #host',
            'text "Framed"',
            'text "C" .many',
            'text "it\'s on 🎉" #price',
            'text "Chart" #drawn',
            "count 2 .many",
            "count 1 #styled:checked",
            "count 2 #pick option",
            "count 3 #foot, #deep, #scrolled",
            "count 0 #folded, #clear, #left, #unframed, #absent",
            "focused #host button",
            "focused #host",
        ],
        "pass",
    ),
    **dict.fromkeys(
        [
            "visible .sr",
            'text "2 items" #plain',
            'text "saved" #plain',
            'text "$5" #price',
            'text "Total nine" #white',
            'text "Ghostly" #ghost',
            'text "Under" #covered',
            'text "Spoiler" #blurred',
            'text "Clear" #clear',
            'text "unread" #reader',
            'text "fourth" #dots',
            'text "Halved" #halved',
            'text "secret" #child',
            'text "Name" #field',
            'text "delta" #long',
            'text "two" #patched',
            'text "Lined" #lined',
            'text "pale" #pale',
            'text "One" #pick',
            'text "abc" #word',
            'text "B" .many',
            'text "Shut"',
            'text "The end" #foot',
            "count 3 .many",
            "focused main",
            "focused #framed",
        ],
        "fail",
    ),
    "visible p[": "blocked",
}

WORDS = "Several words that need a good deal of room to be read in full"
BOX = "overflow:hidden;width:120px;"
SLIDES = f'<div style="flex:0 0 100px;height:120px">{WORDS[:24]}</div>' * 4
ROOMY = f"""
    <p style="{BOX}white-space:nowrap;text-overflow:ellipsis"><b>{WORDS}</b></p>
    <p style="{BOX}display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2">{WORDS}</p>
    <pre style="overflow:auto">{WORDS * 3}</pre>
    <div style="{BOX}height:0">{WORDS}</div>
    <div style="{BOX}"><div style="display:flex">{SLIDES}</div></div><button>Next</button>
    <div style="{BOX}"><div style="display:flex;translate:-50px">{SLIDES}</div></div>
    <div style="{BOX}height:28px">{WORDS}</div><button aria-expanded="false">Open</button>
    <p style="position:absolute;width:1px;height:1px;overflow:hidden">{WORDS}</p>
    <p style="{BOX}text-indent:-999px">Logo</p><p style="{BOX}line-height:1">Tight</p>
    <nav style="position:fixed;top:0;left:100%">Drawer</nav>"""
BUSY = '<p id="busy" hidden>Loading</p>'
LOAD = 'out.textContent = await (await fetch("rubric.md")).status'
GO = {"action": [{"click": "#go"}]}
FAR = '<div style="height:2000px"></div>'
STRICT = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'">"""


def button(script, rest=""):
    return (
        f"<button id=go>Go</button>{rest}<script>go.onclick = async () => {{ {script} }}</script>"
    )


def loading(script):
    pause = "const pause = (ms) => new Promise((done) => setTimeout(done, ms));"
    return button(pause + script, f"<p id=out>Idle</p>{BUSY}")


# Each is a page, its scenario's keys, and the outcome of each check.
CASES = {
    "sights": (None, {"viewport": "800x480"}, SIGHTS),
    "under-a-header": (
        f'<header style="position:fixed;inset:0 0 auto;height:80px;background:#333"></header>'
        f'<p id="note" style="margin-top:300px">Note</p>{FAR}',
        {"action": [{"scroll": 280}]},
        {"visible #note": "fail", "hidden #note": "fail"},
    ),
    "roomy": (ROOMY, {}, {"no-overflow": "pass"}),
    "wide": (f'{FAR}<p id="wide" style="width:900px">Prices</p>', {}, {"no-overflow": "fail"}),
    "cut": (
        f"""<p style="{BOX}white-space:nowrap">Across {WORDS}</p>
        <p style="{BOX}height:18px">Down {WORDS}</p>
        <p style="{BOX}display:flex;white-space:nowrap;text-overflow:ellipsis">Flex {WORDS}</p>""",
        {},
        {"no-overflow": "fail"},
    ),
    "cut cards": (f'<div style="{BOX}display:flex">{SLIDES}</div>', {}, {"no-overflow": "fail"}),
    "cut card": (
        f'<div style="{BOX}height:90px"><div style="transition:transform 1s"><h3>Tea</h3>'
        f'<p>{WORDS}</p></div></div><a href="/tea">Learn more</a>',
        {},
        {"no-overflow": "fail"},
    ),
    "odd sights": (
        f"""<style>@keyframes blink {{ 0%, 99% {{ opacity: 0 }} 40%, 60% {{ opacity: 1 }} }}</style>
        <img src=gone.png width=90 height=40 alt=Logo><p style="color:#000;background:#121212">Dark
        <p id=live style="animation: blink 2s step-end infinite">Live</p>
        {FAR}<ul style="content-visibility:auto"><li>A<li>B<li>C</ul>""",
        {},
        {"visible img": "fail", "count 1 img": "fail", 'text "Dark"': "fail"}
        | {"visible #live": "pass", "count 3 li": "pass", "hidden li:last-child": "fail"},
    ),
    "slides": (
        button(
            "next(); clearInterval(timer); timer = setInterval(next, 5000)",
            "<p id=out>1</p><script>next = () => out.textContent++; "
            "timer = setInterval(next, 5000)</script>",
        ),
        GO,
        {'text "2" #out': "pass"},
    ),
    "toast": (
        loading("busy.hidden = false; await pause(4000); busy.hidden = true"),
        GO,
        {'text "Loading"': "fail", "hidden #busy": "pass"},
    ),
    "dead form": (
        button("", "<input aria-label=Name>"),
        {"action": [{"fill": {"input": "Ada"}}, {"click": "#go"}]},
        {"no-console-errors": "fail", "no-overflow": "fail"},
    ),
    "field": ("<input>", {"action": [{"click": "input"}]}, {"no-console-errors": "pass"}),
    "dead link": ("<p><a id=go href=gone.html>Delete</a>", GO, {"hidden #go": "fail"}),
    "wrong page": (None, {}, {'text "Basket"': "fail", "no-overflow": "fail"}),
    "not found": (None, {}, {'text "File not found"': "pass", "no-overflow": "pass"}),
    "phone": (
        '<p style="width:700px;text-align:right">Prices</p><p id=a>Tea</p><p style=color:#fff>Jam',
        {"device": "Pixel 7"},
        {"no-overflow": "fail", 'text "Tea"': "pass", "visible #a": "pass", 'text "Jam"': "fail"},
    ),
    "sandbox": (
        '<iframe title="Note" sandbox srcdoc="<p>Boxed</p><input>"></iframe>',
        {},
        {'text "Boxed"': "pass", "accessible": "fail"},
    ),
    "labels": (
        f"""{STRICT}<form id="good"><input aria-label="Mail"></form>{FAR}
        <div id="bad"><iframe title="Join" srcdoc="<input id=bare>"></iframe></div>""",
        {},
        {"accessible": "fail", "accessible #bad": "fail", "accessible #good": "pass"}
        | {"accessible #bare": "fail", "accessible #absent": "fail"},
    ),
    "loader": (
        loading(f"busy.hidden = false; {LOAD}; busy.hidden = true"),
        GO,
        {"loader #busy": "pass", "loader #go": "fail", "visible-during #go": "pass"}
        | {"visible-during #absent": "fail", "no-layout-shift #out": "pass"},
    ),
    "stays": (loading(f"busy.hidden = false; {LOAD}"), GO, {"loader #busy": "fail"}),
    "early": (
        loading(f'busy.hidden = false; await fetch("rubric.md"); busy.hidden = true; {LOAD}'),
        GO,
        {"loader #busy": "fail"},
    ),
    "late": (
        loading(f"{LOAD}; busy.hidden = false; await pause(300); busy.hidden = true"),
        GO,
        {"loader #busy": "fail", "visible-during #busy": "pass"},
    ),
    "pushed": (
        button(
            "gap.style.height = '30px'; list.innerHTML += ''; slid.style.translate = '20px'",
            f"<p id=slid>Slid</p><div id=gap></div><ul id=list><li>Tea</ul>{FAR}"
            '<div class="art" style="width:90px;height:30px;background:#0f0"></div>',
        ),
        GO,
        {"no-layout-shift li": "fail", "no-layout-shift #slid": "pass"}
        | {"no-layout-shift #absent": "fail", "aspect-ratio 1:1 .art": "fail"},
    ),
    "banner": (
        '<h1>Shop</h1><div id=ad></div><p style="height:200px;background:teal">Text</p>'
        '<script>setTimeout(() => ad.style.height = "90px", 500)</script>',
        {},
        {"no-layout-shift": "fail", "no-layout-shift p": "fail", "no-layout-shift h1": "pass"},
    ),
    "hover": (
        button(""),
        {"action": [{"hover": "#go"}]},
        {"no-layout-shift": "pass", "loader #busy": "fail"},
    ),
    **{
        f"window of {size}": (
            button(f"open('refused.html', '', 'width={size},height={size}')", ""),
            GO,
            {'text "Tea" li': "pass", "visible li": "pass", "no-overflow": "pass"},
        )
        for size in (200, 900)
    },
    "refused": (
        button("", "<ul><li>Tea</ul>"),
        GO,
        {"count 1 li": "pass", "no-layout-shift": "pass", "url /refused.html": "pass"},
    ),
}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(Path(__file__).parent / "pages", site, dirs_exist_ok=True)
    scenarios, items = {}, []
    for name, (page, keys, expected) in CASES.items():
        if page:
            (site / f"{name}.html").write_text(HEAD + page, encoding="utf-8")
        size = {} if "device" in keys else {"viewport": "480x320"}
        scenarios[name] = {"open": f"/{name}.html", **size, **keys}
        items.append(f"- `scenario: {name}` " + " ".join(f"`check: {one}`" for one in expected))
    rubric = f"---\nserve: .\nscenarios: {json.dumps(scenarios)}\n---\n" + "\n".join(items)
    (site / "rubric.md").write_text(rubric, encoding="utf-8")
    found = capture(parse_rubric(rubric, "rubric.md", site, site).plan, site / "out")
    by_name = {each.scenario: {m.check.text: m for m in each.measurements} for each in found}
    return site / "out", by_name


@pytest.mark.parametrize("name", CASES)
def test_outcomes(measured, name):
    found, expected = measured[1][name], CASES[name][2]
    wrong = {text: found[text].reason for text in expected if found[text].outcome != expected[text]}
    assert wrong == {}


@pytest.mark.parametrize(
    ("name", "check", "words"),
    [
        ("sights", "visible #covered", "it is covered"),
        ("sights", "visible #ghost", "the colour of its background"),
        ("sights", "visible #foot", "add `scroll: 2"),
        ("sights", 'text "2 items" #plain', 'It says "Saved 12 items"'),
        ("sights", "count 3 .many", "2 displayed, not 3. Not counted: 1 not displayed"),
        ("sights", "focused main", 'on `button` ("Go")'),
        ("odd sights", "visible img", "it is a picture that did not load"),
        ("toast", 'text "Loading"', "check `visible-during text=Loading`"),
        ("dead form", "no-overflow", "`click: #go` did nothing"),
        ("dead link", "hidden #go", "answered /gone.html with HTTP 404"),
        ("wide", "no-overflow", "428 px wider than the screen: `p#wide`"),
        ("cut", "no-overflow", "in 3 places"),
        ("labels", "accessible", "1 serious or critical violation. `label` on `input#bare`"),
        ("pushed", "no-layout-shift li", "`li` moves 46 px"),
        ("banner", "no-layout-shift", "`p` moves 1"),
    ],
)
def test_a_reason_says_what_was_found(measured, name, check, words):
    assert words in measured[1][name][check].reason


@pytest.mark.parametrize(
    ("name", "check"),
    [("sights", "visible #foot"), ("sights", "hidden #foot"), ("pushed", "aspect-ratio 1:1 .art")],
)
def test_a_fault_out_of_view_is_pictured(measured, name, check):
    folder, found = measured
    colours = Image.open(folder / found[name][check].evidence[0]).convert("RGB").getcolors(1 << 24)
    assert any(colour == (0, 255, 0) and pixels > 1000 for pixels, colour in colours)
