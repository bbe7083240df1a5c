"""What a script stores comes back the same, or is refused."""

import json

from test_mods import write_mod

KEEPER = r"""import { Actor, level, on, registerClass, registerCommand, storage, world }
  from "voxeld";
on("start", () => world.hold([1, 1, 1], [1, 1, 1])); // no player keeps the boxes loaded
registerClass("box", class extends Actor {
  static properties = { number: 0, vector: { x: 0, y: 0, z: 0 }, data: { type: "json" } };
});
function show(value) {
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "object" || value === null) return typeof value + ":" + String(value);
  const parts = value instanceof Date ? [[0, value.getTime()]]
    : Object.entries(value instanceof ArrayBuffer ? new Uint8Array(value) : value);
  return `${value.constructor.name}(${parts.map(([key, part]) => key + "=" + show(part))})`;
}
const nest = depth => depth ? [nest(depth - 1)] : 1;
registerCommand("js", { run(_, [code]) {
  try { return JSON.stringify(eval(code)) ?? "done"; } catch (error) { return error.message; }
} });"""

ARRAYS = "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float32 Float64".split()
STORED = [f"new {kind}Array([1, -2.5, 300, NaN])" for kind in ARRAYS] + [
    "new BigInt64Array([-1n])", "new BigUint64Array([2n ** 63n])", "new Uint8Array(0)",
    "new Uint16Array([1, 2, 3, 4]).subarray(1, 3)", "new Uint8Array([7, 8]).buffer",
    "new Date(1798554563123)", "[new Date(NaN)]", "-(10n ** 30n)", "-0", "[undefined, null]",
    "({a: undefined, b: {c: [new Uint8Array([1]), '~-0']}, '~k': 0.1})", "'~'", "'~undefined'",
    r"['~\0\ud800', 'a\"~']", "({Ann: 1, ann: 2})", "JSON.parse('{\"__proto__\": \"~a\"}')"]
REFUSED = ["undefined", "[NaN]", "Infinity", "new Map([[1, 2]])", "({a: new Set([1])})",
           "({a() {}})", "[Symbol()]", "/a/", "new Error('a')", "new DataView(new ArrayBuffer(1))"]
NO_JSON = ["new Uint8Array([1])", "({a: new Date(0)})", "[1n]", "[undefined]", "new ArrayBuffer(1)"]
IN_PROPERTIES = [
    ("number", "1798554563123"), ("number", "0.1 + 0.2"), ("number", "-0"), ("number", "1e20"),
    ("number", "5e-324"), ("vector", "({x: 1 / 3, y: 1798554563123.5, z: -1.7e308})"),
    ("data", "({Ann: 1, ann: 2, in: [{a: null, A: 1798554563123.25}]})"), ("data", "nest(100)"),
    ("data", "Array(500).fill(0.1)"), ("data", "[1e20, ...Array(1000).fill(1)]"),
    ("data", "['// a', '# b', '/* c', '\\u2028é\\n']")]


def start(lab):
    write_mod(lab, "keeper", {"mod.conf": "", "main.js": KEEPER})
    return lab.daemon()


def test_stored_values_come_back_the_same_after_a_restart(lab):
    daemon = start(lab)
    for key, value in enumerate(STORED):
        assert daemon.ctl("js", f"storage.set('{key}', {value})") == "done", value
    daemon.stop()
    daemon = lab.daemon()
    for key, value in enumerate(STORED):
        found, expected = json.loads(daemon.ctl("js", f"[storage.get('{key}'), {value}].map(show)"
                                                      ".map(text => escape(text))"))
        assert found == expected, value


def test_what_would_come_back_changed_is_refused(lab):
    daemon = start(lab)
    box = daemon.json("spawn", "keeper:box", 1, 1, 1)["id"]
    for value in [*REFUSED, "new Uint8Array(200000)"]:
        assert daemon.ctl("js", f"storage.set('k', {value})") != "done", value
    assert daemon.ctl("js", "storage.keys()") == "[]"
    for value in REFUSED + NO_JSON:
        assert daemon.ctl("js", f"void (level.find({box}).data = {value})") != "done", value
    assert daemon.ctl("js", f"level.find({box}).data") == "null"


def test_a_level_keeps_every_value_of_a_property(lab):
    daemon = start(lab)
    for name, value in IN_PROPERTIES:
        box = daemon.json("spawn", "keeper:box", 1, 1, 1)["id"]
        assert daemon.ctl("js", f"void (level.find({box}).{name} = {value})") == "done"
    daemon.ctl("level", "save", lab.folder / "boxes.json")
    daemon.ctl("level", "load", lab.folder / "boxes.json")
    for copy, (name, value) in enumerate(IN_PROPERTIES, box + 1):
        assert daemon.ctl("js", f"JSON.stringify(level.find({copy}).{name})"
                                f" === JSON.stringify({value})") == "true", value
        if name == "number":
            assert daemon.ctl("js", f"Object.is(level.find({copy}).number, {value})") == "true"
    assert "1798554563123" in daemon.ctl("inspect", box + 1)
