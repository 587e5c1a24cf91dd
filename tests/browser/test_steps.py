"""Each step and scenario key does to a page what a person, or their device, would."""

import pytest

from tests.support.recording import recordings, said

FILES = {
    "cat.txt": "Meow",
    "index.html": """<script>say = console.warn</script>
<b onclick="this.first ??= Date.now()" ondblclick="say(Date.now() > this.first)">Title</b>
<a href=other.html>Other</a>
<input id=name value=T size=3 onkeyup="say(value)">
<select multiple size=2 onchange="say([...selectedOptions].map(o => o.value).join())">
<option value=t>Tea<option value=j>Jam</select>
<input id=file type=file hidden onchange="files[0].text().then(say)">
<button id=pick onclick="file.click()">Pick</button>
<canvas width=60 height=40 onclick="say(event.offsetX + ' ' + event.offsetY)"></canvas>
<p><i draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</i>
<u ondragover="return false" ondrop="say(event.dataTransfer.getData('text')); return false">Done</u>
<s style="user-select: none" onpointerdown="window.onpointerup = e => say(e.target.localName)"
>Knob</s></p>
<x-box><template shadowrootmode=open><button part="go big" onclick="say('part')">Go</button>
</template></x-box>
<iframe height=60 width=100 style="margin-top: 400px"></iframe>
<script>
  document.querySelector('iframe').src = `http://localhost:${location.port}/frame.html`;
  if (localStorage.seen) say('again');
  localStorage.seen = 1;
</script>""",
    "frame.html": """<button onclick="setTimeout(console.warn, 5000, 'framed')">Inner</button>""",
    "other.html": "Other",
    "setting.html": """<script>
  const media = ['(prefers-color-scheme: dark)', '(prefers-reduced-motion)', '(pointer: coarse)'];
  console.warn(media.map(query => +matchMedia(query).matches).join(''));
</script><p style="position: absolute; left: 800px; top: 90px; margin: 0; background: #f00;
  width: 60px; height: 60px" onclick="console.warn('hit')">""",
    "data.html": """<button onclick="const start = performance.now(); fetch('api/user').then(
  async got => `${got.status} ${await got.text()}`, () => 'offline').then(
  text => console.warn(`${text} after ${Math.round((performance.now() - start) / 100)}`))">Go""",
}
DATA = "open: data.html, action: [click: button], mock: "
EXPECTED = {
    "action: [dblclick: b]": ["true"],
    "action: [type: {'#name': ea}]": ["Te", "Tea"],
    "action: [select: {select: [Tea, j]}]": ["t,j"],
    "action: [upload: {'#file': cat.txt}, upload: {'#pick': other.html}]": None,
    "action: [click: {target: canvas, at: [50, 10]}]": ["50 10"],
    "action: [drag: {i: u}, drag: {s: u}]": ["card", "u"],
    "action: [reload]": ["again"],
    "setup: [click: a], action: [back]": ["again"],
    "action: [click: 'nav, x-box::part(big go):enabled', click: text=Inner]": ["part", "framed"],
    "open: setting.html, color_scheme: dark, reduced_motion: reduce": ["110"],
    "open: setting.html, device: pixel 7, action: [click: p]": ["001", "hit"],
    DATA + "{'**/user': {json: {a: [no, 1, '2']}}}": ['200 {"a": ["no", 1, "2"]} after 4'],
    DATA + "{'/api/*': {status: 503, body: Busy}}": None,
    DATA + "{'**/user': offline, '**/api/*': {}}": None,
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    keys = {f"s{number}": written for number, written in enumerate(EXPECTED)}
    recorded = recordings(tmp_path_factory.mktemp("site"), FILES, keys)
    return list(recorded.values())


def test_what_the_page_is_told(found):
    for recording, (written, expected) in zip(found, EXPECTED.items(), strict=True):
        assert said(recording) == expected or not expected, written


def test_an_upload_by_a_hidden_input_and_by_a_button(found):
    assert [text[-4:] for text in said(found[3])] == ["Meow", "ther"]


def test_a_mocked_failure_is_held_and_is_not_the_pages_error(found):
    assert "503 Busy after 4" in said(found[-2])
    assert "offline after 4" in said(found[-1])
    assert [m for one in found[-2:] for m in one.messages if m.is_error] == []


def test_a_phones_picture_and_boxes_are_in_the_pixels_of_its_screen(found):
    image, box = found[10].after.picture.image, found[10].pressed[0]
    assert (image.width, round(box.x)) == (412, round(800 * 412 / 980))
    assert image.getpixel((box.x + box.width / 2, box.y + box.height / 2)) == (255, 0, 0)
