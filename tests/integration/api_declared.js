// For test_script_api.py: node api_declared.js TYPESCRIPT FILE.d.ts prints, as JSON, what FILE
// declares, in the form in which api_real.js reports what is there.
const [typescript, file] = process.argv.slice(2);
const ts = require(typescript);

const program = ts.createProgram([file], { lib: ["lib.es2022.d.ts"], types: [], strict: true });
const checker = program.getTypeChecker();
const source = program.getSourceFile(file);
const api = {}, shapes = {}, callbacks = new Set(), standard = [];

const membersOf = (type) => checker.getPropertiesOfType(type);
const namesOf = (type) => membersOf(type).map((member) => member.name).sort();
const typeOf = (symbol) => checker.getTypeOfSymbolAtLocation(symbol, source);

function addMembers(owner, members) {
  for (const member of members) {
    const readonly = ts.getCombinedModifierFlags(member.valueDeclaration) & ts.ModifierFlags.Readonly;
    const method = member.flags & ts.SymbolFlags.Method;
    // An optional method is one that mods write, and the server calls.
    if (method && member.flags & ts.SymbolFlags.Optional) callbacks.add(member.name);
    else api[`${owner}.${member.name}`] = method ? "function" : readonly ? "readonly" : "writable";
  }
}

function addValue(name, symbol) {
  if (symbol.flags & ts.SymbolFlags.Function) {
    api[name] = "function";
  } else if (symbol.flags & ts.SymbolFlags.Class) {
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    const base = type.getBaseTypes().find((each) => each.symbol.flags & ts.SymbolFlags.Class);
    api[name] = `class of ${base?.symbol.name ?? "Object"}`;
    addMembers(name, membersOf(type).filter((member) => !base || member.parent === symbol));
  } else if (typeOf(symbol).symbol.flags & ts.SymbolFlags.Class) {
    api[name] = `instance of ${typeOf(symbol).symbol.name}`;
  } else {
    api[name] = "instance of Object";
    addMembers(name, membersOf(typeOf(symbol)));
  }
}

const voxeld = checker.getAmbientModules().find((module) => module.name === '"voxeld"');
for (const symbol of checker.getExportsOfModule(voxeld)) {
  if (symbol.flags & ts.SymbolFlags.Value) addValue(symbol.name, symbol);
  if (symbol.flags & ts.SymbolFlags.Interface)
    shapes[symbol.name] = namesOf(checker.getDeclaredTypeOfSymbol(symbol));
  if (symbol.name === "Events")
    for (const event of membersOf(checker.getDeclaredTypeOfSymbol(symbol)))
      shapes[`Events.${event.name}`] = namesOf(typeOf(event));
}
for (const symbol of checker.getSymbolsInScope(source, ts.SymbolFlags.Value)) {
  if (symbol.valueDeclaration?.getSourceFile() !== source) standard.push(symbol.name);
  else if (symbol !== voxeld) addValue(`globalThis.${symbol.name}`, symbol);
}
console.log(JSON.stringify({ api, shapes, callbacks: [...callbacks], standard }));
