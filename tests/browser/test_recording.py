"""A recording holds what really happened, wherever and however late it did."""

import pytest

from tests.support.recording import recordings, said

GO = "action: [click: button]"
WAIT = "const start = performance.now(); await fetch('rows.txt');"
WAITED = "say(Math.round((performance.now() - start) / 100))"
# What a button does, and what the page has said by the time that it counts as settled.
LATE = {
    "animation": "await b.animate({opacity: 0}, 20000).finished",
    "loop": "for (let n = 0; n < 240; n++) b.title = await new Promise(requestAnimationFrame)",
    "countdown": "for (let n = 0; n < 9; n++) await new Promise(go => setTimeout(go, 1000))",
    "database": """const opening = indexedDB.open('shop');
        opening.onupgradeneeded = () => opening.result.createObjectStore('rows');
        await new Promise(go => opening.onsuccess = go)""",
    "worker": "const w = new Worker('busy.js'); await new Promise(go => w.onmessage = go)",
    "module": "await import('./empty.js')",
}
EFFECTS = {
    "dead": ("", set()),
    "off screen": ("far.append('x')", {"document"}),
    "value": ("field.value = 'x'", {"form"}),
    "focus": ("field.focus()", {"focus"}),
    "storage": ("localStorage.a = 1", {"storage"}),
    "request": ("fetch('rows.txt')", {"request"}),
    "dialog": ("alert('Sure?')", {"dialog"}),
    "address": ("history.pushState(0, '', 'a')", {"navigation"}),
}
FILES = {
    "rows.txt": "Rows",
    "empty.js": "",
    "busy.js": "for (const end = Date.now() + 1500; Date.now() < end;); postMessage(1)",
    "sw.js": "onactivate = () => clients.claim(); onfetch = e => e.respondWith(fetch(e.request))",
    "slow.js": """onactivate = () => clients.claim(); onfetch = e => e.respondWith(
        new Promise(go => setTimeout(go, 3000)).then(() => fetch(e.request)))""",
    "late.js": "document.body.insertAdjacentHTML('afterbegin', '<h1>Welcome</h1>')",
    "first.html": """<p style="height: 200px; background: teal"></p><script>
        if (localStorage.seen) console.warn('again'); localStorage.seen = 1</script>
        <script async src=late.js></script>""",
    "canvas.html": """<canvas onclick="getContext('2d').fillRect(0, 0, 50, 50)"></canvas>""",
    "tick.html": "<input type=checkbox>",
    "tab.html": """<a href=shop.html target=_blank>Shop</a>
        <button onclick="window.open('shop.html')">Open</button>""",
    "shop.html": """<body style="background: #00f"><button id=shut onclick=window.close()>X</button>
        <script>fetch('rows.txt').then(() => setTimeout(console.warn, 900, 'shop'))</script>""",
    "inner.html": f"""<div id=ad></div><p style="height: 200px; background: teal"></p><script>
        say = console.warn; onmessage = async () => {{ {WAIT} {WAITED}; ad.style.height = '90px' }}
        </script>""",
    "outer.html": """<button onclick="frames[0].postMessage(1, '*')">Go</button>
        <iframe id=inner width=380 height=250></iframe><iframe sandbox srcdoc="<p>Still"></iframe>
        <iframe loading=lazy src=tick.html style="margin-top: 9000px"></iframe>
        <script>inner.src = `http://localhost:${location.port}/inner.html`</script>""",
    "shadow.html": """<x-a><template shadowrootmode=open><button
        onclick="animate({opacity: 0}, 900).onfinish = () => console.warn('done')">Go</button>
        </template></x-a>""",
}


def page(code, start=""):
    return f"""<button id=b>Go</button><input id=field><p id=far style="margin-top: 900px"></p>
        <script>say = console.warn; {start}; b.onclick = async () => {{ {code} }}</script>"""


def record_all(folder, pages, others, check):
    files = FILES | {f"{name}.html": html for name, html in pages.items()}
    keys = {name: f"open: {name}.html, {GO}" for name in pages}
    return recordings(folder, files, keys | others, check)


@pytest.fixture(scope="module")
def unfilmed(tmp_path_factory):
    pages = {name: page(f"{code}; say('done')") for name, code in LATE.items()}
    pages |= {f"effect {name}": page(code) for name, (code, _) in EFFECTS.items()}
    pages["ticking"] = page("", "setInterval(() => far.textContent = Date.now(), 100)")
    pages["controlled"] = page(WAIT + WAITED, "navigator.serviceWorker.register('sw.js')")
    pages["slow worker"] = page(
        f"{LATE['worker']}; say('done')", "navigator.serviceWorker.register('slow.js')"
    )
    pages["reloaded"] = page(
        "setTimeout(() => localStorage.at = Date.now(), 2900)", "say(Date.now() >= localStorage.at)"
    )
    others = {
        "reloaded": "open: reloaded.html, setup: [click: button], action: [reload]",
        "dead after typing": f"open: effect dead.html, setup: [fill: {{input: Tea}}], {GO}",
        "canvas": "open: canvas.html, action: [click: canvas]",
        "shadow": f"open: shadow.html, {GO}",
        "tick": "open: tick.html, action: [click: input]",
        "new tab": "open: tab.html, action: [click: a]",
        "closed tab": "open: tab.html, action: [click: button, click: '#shut']",
    }
    return record_all(tmp_path_factory.mktemp("site"), pages, others, "no-console-errors")


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    pages = {"animation": page("b.animate({opacity: 0}, 8000).onfinish = () => say('done')")}
    others = {"frame": f"open: outer.html, {GO}", "first": "action: [open: first.html]"}
    return record_all(tmp_path_factory.mktemp("site"), pages, others, "no-layout-shift")


@pytest.mark.parametrize("name", [*LATE, "shadow", "slow worker"])
def test_late_work_is_waited_for(unfilmed, name):
    recording = unfilmed[name]
    assert (said(recording), recording.settled, len(recording.frames)) == (["done"], True, 2)


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_need_not_be_seen(unfilmed, name):
    recording = unfilmed[f"effect {name}"]
    assert (recording.effects, recording.had_effect) == (EFFECTS[name][1], name != "dead")


def test_what_a_page_does_anyway_is_no_effect(unfilmed):
    assert (unfilmed["ticking"].had_effect, unfilmed["ticking"].settled) == (False, True)


def test_a_field_that_loses_its_focus_ring_is_no_effect(unfilmed):
    assert not unfilmed["dead after typing"].had_effect


def test_a_change_under_the_pointer_is_seen(unfilmed):
    assert (unfilmed["tick"].changed, unfilmed["canvas"].changed) == (True, True)


def test_the_date_does_not_go_back_at_a_reload(unfilmed):
    assert said(unfilmed["reloaded"]) == ["false", "true"]


def test_a_response_is_held_behind_a_service_worker(unfilmed):
    assert said(unfilmed["controlled"]) == ["4"]


def test_the_user_is_followed_into_a_new_tab_and_back(unfilmed):
    opened, closed = unfilmed["new tab"], unfilmed["closed tab"]
    assert (said(opened), opened.address[-9:]) == (["shop"], "shop.html")
    assert opened.after.picture.image.getpixel((200, 200)) == (0, 0, 255)
    assert (closed.fault, closed.address[-8:]) == ("", "tab.html")


def test_a_long_animation_is_filmed_to_its_end(filmed):
    assert (said(filmed["animation"]), filmed["animation"].settled) == (["done"], True)


def test_a_frame_of_another_site_is_on_page_time(filmed):
    recording = filmed["frame"]
    assert ("4" in said(recording), recording.changed) == (True, True)
    (shift,) = recording.shifts
    assert (shift.score > 0.05, 400 < shift.time_ms < 500) == (True, True)


def test_open_as_the_action_is_a_first_visit(filmed):
    recording = filmed["first"]
    assert (said(recording), len(recording.shifts)) == ([], 1)
