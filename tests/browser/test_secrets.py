"""A secret that a page shows is in none of its pictures. Every one here is made up."""

from tests.support.recording import recordings, said

ONE, OTHER = "Zq3Lm8TwXv5Rb7Kd", "Hb6Rt2YpMc9Wx4Fs"
PLACES = {
    "named": "<p>API key: <b>{}</b>",
    "cell": "<table><tr><td>Password<td>{}</table>",
    "field": "<label for=k>API key</label><input id=k value={}>",
    "shadow": "<p id=h><script>h.attachShadow({{mode: 'open'}}).textContent = 'token={}'</script>",
    "frame": "<iframe srcdoc='<pre>token={}</pre>'></iframe>",
    "plain": "<p>Order <b>{}</b>",
}


def test_pages_that_differ_only_in_a_secret_look_the_same(tmp_path):
    files = {
        f"{place}-{value}.html": "<style>* {font: 16px monospace}</style>" + html.format(value)
        for place, html in PLACES.items()
        for value in (ONE, OTHER)
    }
    written = {name[:-5]: f"action: {{open: /{name}}}" for name in files}

    found = recordings(tmp_path, files, written)

    def differ(place):
        one, other = (found[f"{place}-{value}"].after.picture for value in (ONE, OTHER))
        return one.differs(other).any()

    assert [place for place in PLACES if differ(place)] == ["plain"]


def test_a_scenario_starts_with_what_the_login_left_and_never_pictures_its_values(
    tmp_path, monkeypatch
):
    page = """<style>* {font: 16px monospace}</style>
    <input onchange='localStorage.user = value; hidden = true'>
    <p id=who></p><script>
    who.textContent = localStorage.user ?? '';
    console.warn(`${who.textContent.length} ${localStorage.visits ?? 0}`);
    if (localStorage.user) localStorage.visits = 1;</script>"""
    login = 'viewport: 400x300\nlogin: [{fill: {input: "${NAME}"}}, {press: Enter}]'
    written = dict.fromkeys(("first", "second"), "action: {open: /}")
    pictures = []
    for name in ("ada", "bob"):
        monkeypatch.setenv("NAME", name)
        found = recordings(tmp_path, {"index.html": page}, written, top=login)
        assert [said(each) for each in found.values()] == [["3 0"], ["3 0"]]
        pictures.append(found["second"].after.picture)
    assert not pictures[0].differs(pictures[1]).any()
