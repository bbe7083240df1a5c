// The API of voxeld's JavaScript mods: import { on, world } from "voxeld".
//
// Lengths are in metres and times in seconds, unless a name says otherwise. An identifier without
// a namespace belongs to the calling mod. A wrong argument or unknown option throws, and changes nothing.
// While a mod is loading it may only register things; the world is there from the "start" event on.
// `world`, `level`, `game` and `items.drop` mean the current world: see `worlds.current`.

declare module "voxeld" {
  export interface Vector { x: number; y: number; z: number }
  /** A point or a direction. Where a block is meant, it is the block that holds the point. */
  export type VectorLike = Vector | readonly [number, number, number];
  export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
  export type Stored = Json | Vector | bigint | Date | ArrayBuffer | (ArrayBufferView & { length: number })
    | (Stored | undefined)[] | { [key: string]: Stored | undefined };

  export const mod: {
    readonly name: string;
    readonly version: string;
    /** Those of its settings.json, with the values that are in force now. */
    readonly settings: { readonly [key: string]: any };
    /** Milliseconds of CPU time until the running callback would be stopped. */
    budgetLeft(): number;
  };

  // ---- Other mods ----

  /** Arguments and results are copied; actors, worlds, inventories and translated texts pass as themselves. */
  export type Provided = { [name: string]: (...values: any[]) => any };
  /** Offers these to other mods, beside any offered before. What one throws is thrown in its caller. */
  export function provide(functions: Provided): void;
  export const mods: {
    /** False too if it is switched off, unless the asking mod is loading. */
    has(name: string): boolean;
    /**
     * It goes on working when either mod is reloaded. A call made while loading gives a promise: it
     * is made when this mod starts, and again for each new version of the other.
     */
    use(name: string): Provided;
    /** The mod whose call is being served, until the first `await`. */
    caller(): string | undefined;
  };
  /** Heard at once, as on("MOD:name"). False if a handler vetoed it, failed or could not be called. */
  export function emit(name: string, data?: { [key: string]: any }): boolean;

  // ---- Texts ----

  /** A text that each player gets in their own language. Joining it to a string loses that. */
  export interface Translated {
    /** Without a language, in the one that its mod is written in. */
    toString(language?: string): string;
    toJSON(): string;
  }
  export type Text = string | Translated;
  /** Looks `source` up in the mod's locale/LANGUAGE.json, and fills in placeholders such as {name}. */
  export function t(source: string, values?: { [name: string]: Text | number }): Translated;

  // ---- Actors ----

  /** The value gives the type and the default. Lists and objects are replaced whole, by assignment. */
  export type PropertyValue = boolean | number | string | Vector | Json[] | { [key: string]: Json };
  export type PropertyDeclaration =
    | PropertyValue
    | { type: "boolean" | "number" | "string" | "vector" | "actor" | "json"; default?: PropertyValue; min?: number; max?: number; replicated?: boolean | "owner"; saved?: boolean };
  /** Properties by component, as in a class file. */
  export type ComponentSettings = { [component: string]: { [property: string]: Json | VectorLike | Actor } };

  /** An actor is always the same object within a mod. Once it is gone, only `id` and `alive` work. */
  export class Actor {
    /** For subclasses: saved fields, which are then ordinary members. */
    static properties?: { [name: string]: PropertyDeclaration };
    static components?: ComponentSettings;
    static persistent?: boolean;

    readonly id: number;
    readonly classId: string;
    readonly alive: boolean;
    name: string;
    /** The feet. Setting it teleports. Vectors are copies, so `position.y += 1` does nothing. */
    position: Vector;
    velocity: Vector;
    /** Setting a player's turns their view. */
    look: Vector;
    readonly up: Vector;
    readonly grounded: boolean;
    /** Its methods work there, whichever world is current. Assigning to it only makes a field that hides it. */
    world: World;

    teleport(to: VectorLike): void;
    /** Has its body walk or fly this way until told otherwise. Length 1 is full speed. */
    steer(direction: VectorLike, jump?: boolean): void;
    /**
     * Has its body find a path and follow it, in place of its own mind. True once it is `within` reach: 1 m of a place, or
     * 2 m of an actor. False if there is no way, or another call replaces this one. Without a target it just stops.
     */
    goTo(target: VectorLike | Actor | undefined, options?: { within?: number; speed?: number }): Promise<boolean>;
    /** What its player, mind or script wants its body to do, also while it rides. */
    intent(): { move: Vector; jump: boolean };
    /**
     * `offset` is from the carrier's feet: to its right, up and forward. The default is on top of its body.
     * False if the seat is over 16 m away or behind blocks.
     */
    ride(carrier: Actor, offset?: VectorLike): boolean;
    dismount(): void;
    carrier(): Actor | undefined;
    riders(): Actor[];
    /** Infinity for an actor of another world. */
    distanceTo(other: Actor | VectorLike): number;
    /** Raises "damage", whose `cause` is "script" unless another is given. */
    hurt(damage: number, attacker?: Actor, cause?: string): void;
    /** Adds to the velocity. A player's comes after a round trip, so that their client predicts it. */
    knockBack(velocity: VectorLike): void;
    destroy(): void;

    /** A built-in component (such as "health"), or a script or component of any mod. */
    attach(id: string, properties?: { [property: string]: Json | VectorLike | Actor }): any;
    detach(id: string): void;
    /** A live view of its properties, or this mod's own instance. */
    component(id: string): any | undefined;
    enable(id: string, enabled: boolean): void;

    playAnimation(state: string): void;
    setAnimationParameter(name: string, value: number | boolean): void;
    triggerAnimation(name: string): void;
    readonly animation: string | undefined;
    playSound(id: string, options?: SoundOptions): void;
    /** That of its component "inventory", which is named "main". */
    inventory(name?: string): Inventory | undefined;
    /** Shown above it, and not saved. "" hides a player's name, and undefined brings it back. */
    setNameTag(text: Text | undefined, options?: { colour?: string; range?: number }): void;

    beginPlay?(): void;
    update?(seconds: number): void;
    endPlay?(): void;
    onUse?(user: Player): void;
    onReload?(): void;
  }

  /** Behaviour that can be attached to any actor. */
  export class Script {
    static properties?: { [name: string]: PropertyDeclaration };
    readonly actor: Actor;
    beginPlay?(): void;
    update?(seconds: number): void;
    endPlay?(): void;
    onUse?(user: Player): void;
    onReload?(): void;
  }

  /** Like a script, with the engine's whole life cycle: `update` runs even while the game does not. */
  export class Component {
    static properties?: { [name: string]: PropertyDeclaration };
    readonly actor: Actor;
    onAttach?(): void;
    beginPlay?(): void;
    update?(seconds: number): void;
    tick?(seconds: number): void;
    endPlay?(): void;
    onDestroy?(): void;
    onUse?(user: Player): void;
    onReload?(): void;
  }

  export function registerClass(name: string, type: typeof Actor): void;
  export function registerScript(name: string, type: typeof Script): void;
  export function registerComponent(name: string, type: typeof Component): void;

  export interface SpawnOptions {
    look?: VectorLike;
    velocity?: VectorLike;
    name?: string;
    persistent?: boolean;
    /** Declared properties of a JavaScript class. */
    properties?: { [property: string]: Json | VectorLike | Actor };
    components?: ComponentSettings;
  }

  export const level: {
    /** It is listed once this step's callbacks are over at the latest, and then begins play. */
    spawn(classId: string, at: VectorLike, options?: SpawnOptions): Actor;
    /** Spawns a projectile, which is never saved. A class without that component gets one. */
    shoot(classId: string, from: VectorLike, velocity: VectorLike, owner?: Actor): Actor;
    find(id: number): Actor | undefined;
    /** These three cover loaded actors. */
    actors(classId?: string): Actor[];
    count(classId?: string): number;
    within(centre: VectorLike, radius: number, classId?: string): Actor[];
    /** Places levels/NAME.json of a mod where it was saved, or with its lowest corner at `at`. */
    load(id: string, at?: VectorLike): Promise<void>;
  };

  export const game: {
    readonly tick: number;
    readonly state: "stopped" | "playing" | "paused";
  };

  // ---- Blocks ----

  export interface RayHit {
    distance: number;
    point: Vector;
    /** For a block. */
    block?: Vector;
    id?: string;
    normal?: Vector;
    /** For an actor. */
    actor?: Actor;
  }

  export interface SoundOptions { volume?: number; pitch?: number; range?: number; spatial?: boolean }

  export interface ParticleOptions {
    count?: number;
    colour?: string;
    texture?: string;
    size?: number;
    /** Each starts within `spread` of the place, with `velocity` plus up to `speed` in any direction. */
    spread?: number;
    velocity?: VectorLike;
    speed?: number;
    seconds?: number;
    /** The field pulls them. */
    falls?: boolean;
  }

  /** A box of blocks: x runs fastest, then y, then z. Each entry is an index into `palette`. */
  export interface BlockBox { size: Vector; palette: string[]; blocks: Uint16Array; orientations?: Uint8Array }

  export interface BlockType {
    id: string;
    solid: boolean;
    opaque: boolean;
    light: number;
    tags: string[];
  }

  /** Readers give undefined, and writers throw, where the world is not loaded. */
  export interface Sky {
    /** The ambient level: a whole number from 0 to 15. */
    light: number;
    /** "#rrggbb" */
    zenith: string;
    horizon: string;
    /** 0 to 1. */
    stars: number;
    /** The direction in which it is drawn; zero for none. */
    sun: Vector;
  }
  export type SkyChanges = Partial<Omit<Sky, "stars" | "sun"> & { stars: number | boolean; sun: VectorLike }>;

  export const world: {
    readonly spawn: Vector;
    /** With `protect: false`, protection.spawn_radius does not apply to it. */
    setSpawn(at: VectorLike, options?: { protect?: boolean }): void;
    /** As it is at this moment, also during a fade. */
    readonly sky: Readonly<Sky>;
    /** Changes the named members over `fade` seconds. `null` brings back the terrain's sky. */
    setSky(changes: SkyChanges | null, options?: { fade?: number }): void;
    /** Loads the box, and keeps it loaded until the result is released or the mod stops. */
    hold(from: VectorLike, to: VectorLike): Promise<{ release(): void }>;
    getBlock(at: VectorLike): string | undefined;
    getOrientation(at: VectorLike): number | undefined;
    setBlock(at: VectorLike, id: string, orientation?: number): void;
    /** Loads what it needs, and is spread over steps. Resolves to the number of blocks changed. */
    fill(from: VectorLike, to: VectorLike, id: string, orientation?: number): Promise<number>;
    getBlocks(from: VectorLike, to: VectorLike): BlockBox | undefined;
    setBlocks(lowestCorner: VectorLike, box: BlockBox): void;
    /** The places of these types or "#tags" in a box: nearest first if asked, else by z, y and x. Without a `limit`, over 4,096 throw. */
    findBlocks(from: VectorLike, to: VectorLike, ids: string | string[], options?: { limit?: number; nearest?: VectorLike }): Vector[] | undefined;
    /** Like setBlock, but it keeps the data, texts, timers and inventories, and the orientation unless one is given. */
    swapBlock(at: VectorLike, id: string, orientation?: number): void;
    /** Each mod has its own. Values are copied, and undefined removes it. */
    getData(at: VectorLike): any;
    setData(at: VectorLike, value: Stored | undefined): void;
    /** One that the block's type declares; by default its first. */
    inventory(at: VectorLike, name?: string): Inventory | undefined;
    /** Sides are the world's: 0 to 5 for +x -x +y -y +z -z. An empty text removes it. */
    getText(at: VectorLike, side: number): string | undefined;
    setText(at: VectorLike, side: number, text: string, options?: { colour?: string }): void;
    /** Each mod has one timer on a block, which calls its `timer` handler once. Starting it again replaces it. */
    startTimer(at: VectorLike, seconds: number): void;
    stopTimer(at: VectorLike): void;
    /** The seconds that are left. */
    timer(at: VectorLike): number | undefined;
    blockType(id: string): BlockType | undefined;
    ray(from: VectorLike, direction: VectorLike, length: number, options?: { actors?: boolean; ignore?: Actor }): RayHit | undefined;
    light(at: VectorLike): number | undefined;
    field(at: VectorLike): Vector | undefined;
    biome(at: VectorLike): string | undefined;
    /** By an area or the spawn's cube: at all, or against one player. Scripts' own edits never check. */
    isProtected(at: VectorLike, against?: Player): boolean;
    playSound(id: string, at: VectorLike, options?: SoundOptions): void;
    /** For players within 64 m. They may be lost. */
    particles(at: VectorLike, options?: ParticleOptions): void;
  };

  // ---- Worlds ----

  /**
   * Stands for the world of a name, also after a reset, and is always the same object within a mod.
   * It has all that `world` has. While it is not loaded, readers give undefined and writers throw;
   * `hold`, `fill` and `level.load` load it.
   */
  export class World {
    readonly name: string;
    /** False once it is deleted. The next four are then undefined. */
    readonly alive: boolean;
    readonly terrain: string;
    /** Worlds of one group share inventories. "" is a group of its own. */
    readonly group: string;
    /** Undefined if players.mode applies. */
    readonly mode: Mode | undefined;
    readonly temporary: boolean;
    readonly loaded: boolean;
    readonly level: typeof level;
    readonly game: typeof game;
    players(): Player[];
    /** Calls it with this as the current world, which the timers that it starts then keep. */
    run<Result>(callback: () => Result): Result;
    /** Changes only what is given. */
    configure(settings: WorldSettings): void;
    /** It unloads again after two seconds without a player or a hold. */
    load(): Promise<World>;
    /** Sets its data aside, and starts it afresh. */
    reset(options?: { terrain?: string; seed?: string | number }): Promise<World>;
    copy(name: string, settings?: WorldSettings): Promise<World>;
    /** Sends its players away. Its data is set aside, unless it is temporary. */
    delete(): Promise<void>;
    /** `file` is a plain name in the server's folder of exported worlds. */
    export(file: string): Promise<void>;
    /** Both give its name. */
    toString(): string;
    toJSON(): string;
  }
  type WorldMembers = typeof world;
  export interface World extends WorldMembers {}
  export type WorldLike = World | string;

  export interface WorldSettings {
    /** The default is "main". */
    group?: string;
    /** Null follows players.mode. */
    mode?: Mode | null;
    /** `locked` lets only staff build. A `spawnRadius` of null follows protection.spawn_radius. */
    protection?: { locked?: boolean; spawnRadius?: number | null };
  }
  export interface NewWorld extends WorldSettings { terrain?: string; seed?: string | number; spawn?: VectorLike }
  export interface TemporaryWorld extends NewWorld {
    /** A world to copy, or else a level to place in `terrain`, which is then "base:void" by default. */
    from?: WorldLike;
    level?: string;
    /** It is deleted once it has had no player for this long. The default is 60. */
    emptySeconds?: number;
  }

  export const worlds: {
    readonly main: World;
    /**
     * That of the event, of the actor or block whose callback runs, of the chunk being decorated, or of the command's caller;
     * otherwise main. Timers, calls between mods and the server's promises keep the one in which they began.
     */
    readonly current: World;
    get(name: string): World | undefined;
    list(): World[];
    /** These three give it loaded. */
    create(name: string, options?: NewWorld): Promise<World>;
    /** It gets a name, and by default a group of its own. It ends with its mod or the server at the latest. */
    createTemporary(options?: TemporaryWorld): Promise<World>;
    import(file: string, name: string, settings?: WorldSettings): Promise<World>;
  };

  export interface BlockHandlers {
    /** After every mod's "useBlock". Clients send it for types that are "usable". */
    use?(event: Events["useBlock"]): void;
    /** `late` is the seconds since it was due, as when its chunk was not loaded. */
    timer?(event: { world: World; at: Vector; id: string; late: number }): void;
    /** On average every `randomSeconds` (by default 60) for each loaded block. */
    random?(event: { world: World; at: Vector; id: string }): void;
    randomSeconds?: number;
    /** In the step after one of the six blocks beside it has changed. */
    neighbour?(event: { world: World; at: Vector; id: string; changed: Vector }): void;
    /** These two are for players' edits. */
    placed?(event: Events["placed"]): void;
    removed?(event: Events["removed"]): void;
  }
  /** While the mod loads. `id` is a type of any mod, a tag such as "#crop", or a list of these. */
  export function registerBlock(id: string | string[], handlers: BlockHandlers): void;

  /** Newly generated terrain. Coordinates are 0 to 15, and it is good during the call only. */
  /** The block of air on the generated ground. */
  export interface Spot {
    at: Vector;
    /** An axis. */
    up: Vector;
    /** Of a block that stands there. */
    orientation: number;
    ground: string;
    biome?: string;
  }

  /** Counted from its spot, with y up. Blocks are turned with it. */
  export interface NewStructure {
    /** Its orientation includes a random quarter turn. */
    readonly spot: Spot;
    /** Throws outside the radius, height and depth. */
    setBlock(x: number, y: number, z: number, id: string, orientation?: number): void;
    /** The same, only where there is air. */
    addBlock(x: number, y: number, z: number, id: string, orientation?: number): void;
    /** The y of the air on the surface there, caves aside. Undefined if that is over 64 blocks away. */
    heightAt(x: number, z: number): number | undefined;
    /** From 0 up to 1; the same numbers each time that this structure is built. */
    random(): number;
  }

  export interface ScatterOptions {
    /** The side of a grid's squares, each of which has one try. At least `radius`. */
    spacing: number;
    /** The share of squares that are tried; 1 by default. */
    chance?: number;
    /** x and z run from -radius to radius, and y from -depth to height - 1. */
    radius: number;
    height: number;
    depth?: number;
    terrains?: string[];
  }

  export interface NewChunk {
    /** Its lowest block. */
    readonly origin: Vector;
    getBlock(x: number, y: number, z: number): string;
    setBlock(x: number, y: number, z: number, id: string, orientation?: number): void;
    /** The places of one type of block, within the chunk. */
    find(id: string): Vector[];
    /** From 0 up to 1; the same numbers for the same world, mod and chunk. */
    random(): number;
    /** The surface straight above or below any block of the world, as generated. Undefined if there is no ground. */
    surfaceAt(at: VectorLike): Spot | undefined;
    /** The axis that points most nearly away from the nearest planetoid; on a plane, +y. */
    upAt(at: VectorLike): Vector;
  }

  /** Runs once for each chunk, before any player sees it, or later if the mod was broken then. Empty chunks are left out unless asked for. */
  export function decorate(decorator: (chunk: NewChunk) => void, options?: { empty?: boolean; terrains?: string[] }): void;
  /** Builds on spots of the surface, across chunks. It runs once for each chunk that a structure may reach, and must build the same each time. */
  export function scatter(builder: (structure: NewStructure) => void, options: ScatterOptions): void;

  // ---- Players ----

  export type HudAnchor = "top-left" | "top" | "top-right" | "centre" | "bottom-left" | "bottom" | "bottom-right";

  export type FormElement =
    | { type: "text"; text: Text; name?: string }
    | { type: "button"; name: string; label: Text; item?: StackLike; disabled?: boolean }
    | { type: "field"; name: string; label?: Text; value?: string; max?: number; lines?: number }
    | { type: "choice"; name: string; label?: Text; options: Text[]; value?: number }
    | { type: "toggle"; name: string; label: Text; value?: boolean }
    | { type: "slots"; name: string; inventory: Inventory; label?: Text; columns?: number; access?: "both" | "take" | "put" | "none" }
    | { type: "bar"; name: string; label?: Text; value: number; colour?: string }
    | { type: "item"; stack: StackLike }
    | { type: "row"; elements: FormElement[] };
  /** With `at`, a block or an actor, it closes once that is out of reach or gone. */
  export interface Form { title: Text; elements: FormElement[]; at?: VectorLike | Actor }
  /** `values` has each field's text, each choice's index and each toggle's state. */
  export interface FormAnswer { button: string; values: { [name: string]: string | number | boolean } }

  export class Player extends Actor {
    /** The same on every visit, whatever the name. */
    readonly key: string;
    /** Ask before passing on what the player wrote. */
    readonly muted: boolean;
    readonly eye: Vector;
    /** m/s. Clients predict with the new values. They last for this visit. */
    speed: number;
    jump: number;
    /** The next four are predicted too, and last for this visit. A flying player ignores fields. */
    setFlying(flying: boolean): void;
    flying(): boolean;
    /** What the field is multiplied by for this player, from 0 to 10. */
    setFieldStrength(factor: number): void;
    fieldStrength(): number;
    /** Where the player returns after a death, if there is room near it. It is saved. */
    setRespawn(at: VectorLike | undefined): void;
    respawnPlace(): Vector | undefined;
    readonly storage: Storage;
    tell(text: Text): void;
    /** The player leaves at the next step. */
    kick(reason: Text): void;
    /** Shows text under a name of the mod's choosing; an empty text removes it. The defaults are "top" and "#ffffff". */
    hud(name: string, text: Text, options?: { anchor?: HudAnchor; colour?: string }): void;
    /** Images and bars share their names; undefined removes one. A bar's value is from 0 to 1. */
    hudImage(name: string, texture: string | undefined, options?: { anchor?: HudAnchor; scale?: number }): void;
    hudBar(name: string, value: number | undefined, options?: { anchor?: HudAnchor; colour?: string; label?: Text; icon?: string }): void;
    /** Opens it in place of any other. It gives undefined if it ends without a button being pressed. */
    form(form: Form): Promise<FormAnswer | undefined>;
    /** Sets a bar or a named text. False unless this mod has a form open with one of that name. */
    updateForm(name: string, value: number | Text): boolean;
    /** Closes it if it is this mod's. */
    closeForm(): void;
    /** Such as "pt-BR", or "" if the client has named none. */
    language(): string;
    /** A custom message to the player's client. False, with nothing sent, if that is far behind. */
    send(channel: string, data: string | Uint8Array): boolean;
    may(permission: string): boolean;
    /** "main" has 36 slots, of which 0 to 8 are the hotbar. "craft" is the grid of 3 by 3. */
    inventory(name?: "main" | "craft"): Inventory;
    /** Into "main". What does not fit is dropped where the player is. */
    give(stack: StackLike): void;
    heldSlot(): number;
    held(): Stack | undefined;
    mode(): Mode;
    /** It is saved, and players.mode no longer applies to this player. */
    setMode(mode: Mode): void;
    /**
     * By default to where the player last stood there, or else the spawn. True on arrival. False if a mod
     * vetoes it, the player leaves, or another call replaces this one.
     */
    travel(to: WorldLike, options?: { at?: VectorLike | "spawn"; look?: VectorLike }): Promise<boolean>;
    /**
     * To another server of the cluster, or to the least full of a group. True on arrival there. False if the
     * player stays, and they are then told why.
     */
    transfer(to: string, options?: { world?: string }): Promise<boolean>;
  }

  export interface KnownPlayer {
    name: string;
    key: string;
    /** As of the look-up. */
    online: Player | undefined;
    /** The same data as `Player.storage`. It works until the player is offline and it has gone unused for a minute. */
    storage: Storage;
  }

  export const players: {
    /** In all worlds, oldest connection first. A player is listed during "join", and not during "leave". */
    all(): Player[];
    find(name: string): Player | undefined;
    /** Anyone who has ever joined. */
    lookup(nameOrKey: string): Promise<KnownPlayer | undefined>;
    tell(text: Text): void;
  };

  /** A text or a number is shown, false shows the usage, and `{error}` refuses with that reason. */
  export type CommandResult = Text | number | boolean | void | { error: Text };

  export interface CommandOptions {
    usage?: string;
    help?: string;
    /** Without one, every player may use it. */
    permission?: string;
    /** `player` is undefined for voxelctl, and for an admin on the web. Any other web caller has `web`, and besides only `name` and `may`. */
    run(player: (Player & { readonly web?: true }) | undefined, words: string[]): CommandResult | Promise<CommandResult>;
  }

  /** /NAME in chat, and voxelctl NAME. */
  export function registerCommand(name: string, options: CommandOptions): void;
  /** For commands and `Player.may`. `role` is the least that has it at first; the default is admin. */
  export function registerPermission(name: string, options?: { help?: string; role?: "player" | "builder" | "moderator" | "admin" }): void;
  /** Something to do with a key. `key` suggests one: "a" to "z", "0" to "9", "f1" to "f12" or "tab". */
  export function registerAction(name: string, options: { label: Text; key?: string; run(player: Player): void }): void;
  /** One handler for each channel. `text` is the data, if that is UTF-8 without a NUL. */
  export function onMessage(channel: string, handler: (player: Player, data: Uint8Array, text: string | undefined) => void): void;

  // ---- Items ----

  export type Mode = "creative" | "survival" | "spectator";

  /** Always a copy. `wear` counts the uses so far. Clients never see `data`. */
  export interface Stack { item: string; count: number; wear?: number; data?: Json }
  /** An identifier stands for one of that item. */
  export type StackLike = string | { item: string; count?: number; wear?: number; data?: Json };

  export interface ItemType {
    id: string;
    name: string;
    description: string;
    stack: number;
    places?: string;
    tags: string[];
    /** 0 if it does not wear. */
    uses: number;
    tool?: { speeds: { [tag: string]: number }; level: number; damage: number };
    properties: { [key: string]: any };
  }

  /** `kind` is undefined for those that players craft. A need is an item or a "#tag". */
  export interface Recipe { id: string; kind: string | undefined; needs: string[]; makes: Stack; seconds: number }

  /** Always the same object within a mod. Changes are saved with their step, and raise no events. */
  export class Inventory {
    readonly name: string;
    readonly size: number;
    /** False once its owner has gone, left or been unloaded. Everything else then throws. */
    readonly alive: boolean;
    readonly owner: Actor | Vector;
    get(slot: number): Stack | undefined;
    /** Undefined, or a count of 0, empties the slot. */
    set(slot: number, stack: StackLike | undefined): void;
    list(): (Stack | undefined)[];
    /** Of an item, a "#tag", or everything. */
    count(id?: string): number;
    fits(stack: StackLike): boolean;
    /** This and the next two do all or nothing, and say which. */
    add(stack: StackLike): boolean;
    /** `id` may be a "#tag". Items without wear or data go first. */
    take(id: string, count?: number): boolean;
    /** An item to take may be a "#tag". One with `wear` or `data` must match exactly. */
    exchange(take: StackLike[], add: StackLike[]): boolean;
    /** Moves as many as fit, and returns how many. */
    move(slot: number, to: Inventory, options?: { slot?: number; count?: number }): number;
    clear(): void;
    /** Drops all that it holds. */
    spill(at: VectorLike): void;
  }

  export const items: {
    type(id: string): ItemType | undefined;
    /** For showing to players. That of an unknown item is its identifier. */
    name(id: string): Translated;
    withTag(tag: string): string[];
    /** Without a kind, all of them. */
    recipes(kind?: string): Recipe[];
    /** The recipe that needs just these, at least one of each. For a shape they are the rows of a grid of 3 by 3. */
    match(kind: string | undefined, input: (StackLike | undefined)[]): Recipe | undefined;
    /** Without a velocity it gets a small one in a random direction. */
    drop(at: VectorLike, stack: StackLike, options?: { velocity?: VectorLike }): void;
  };
  /** While the mod loads. `id` may be a "#tag". `use` runs after the handlers of the event useItem. */
  export function registerItem(id: string, handlers: { use?(event: Events["useItem"]): void }): void;

  // ---- Storage ----

  /** Committed together with the blocks and actors of the same step. Values are copied. */
  export class Storage {
    get(key: string): any;
    set(key: string, value: Stored): void;
    delete(key: string): void;
    keys(prefix?: string): string[];
  }

  export const storage: Storage;

  // ---- Other servers ----

  export interface ServerInfo {
    name: string;
    group?: string;
    up: boolean;
    draining: boolean;
    players: number;
    maxPlayers: number;
  }

  /** `hidden` is true for a spectator. */
  export interface LocatedPlayer { name: string; key: string; server: string; hidden: boolean }

  /** A lone server is a cluster of one, named "local". Promises reject while the database is away. */
  export const cluster: {
    readonly name: string;
    readonly state: "alone" | "up" | "away";
    /** As last known, with this one, in the order of names. */
    servers(): ServerInfo[];
    players(): Promise<LocatedPlayer[]>;
    /** To this mod on all other servers, on the others of a group, or on one. It arrives at most once. */
    send(channel: string, value: Stored, to?: { server?: string; group?: string }): Promise<void>;
    /** `from` is a server's name. */
    onMessage(channel: string, handler: (value: any, from: string) => void): void;
  };

  /** `ttl` is the seconds until it expires. Without it, it never does. */
  export interface Expiry { ttl?: number }

  /** What this mod shares with itself on all servers. Each call is atomic. */
  export const shared: {
    get(key: string): Promise<any>;
    set(key: string, value: Stored, options?: Expiry): Promise<void>;
    delete(key: string): Promise<void>;
    /** Gives the sum. A missing value counts as 0. */
    add(key: string, amount: number, options?: Expiry): Promise<number>;
    /** Gives whether the key held `expected`, and so was set. Undefined is no value. */
    compareAndSet(key: string, expected: Stored | undefined, value: Stored | undefined, options?: Expiry): Promise<boolean>;
    /** Gives what the key then holds. `change` may run several times. If it returns undefined, nothing changes. */
    update(key: string, change: (value: any) => Stored | undefined, options?: Expiry): Promise<any>;
    /** The highest numbers among the keys "BOARD:NAME". */
    top(board: string, count: number, options?: { lowest?: boolean }): Promise<{ name: string; value: number }[]>;
    push(queue: string, value: Stored, options?: Expiry): Promise<void>;
    /** The oldest entry, which nobody else gets; or undefined. */
    take(queue: string): Promise<any>;
    length(queue: string): Promise<number>;
  };

  // ---- Events ----

  /** Comes before the action. Once it is vetoed, later handlers are not called. */
  export interface Vetoable {
    veto(reason?: Text): void;
    /** The player is told nothing. */
    vetoSilently(): void;
  }

  /** Those that happen in no one world. */
  export interface ServerEvents {
    /** The mod has loaded, and the world is there. After a reload, players are online already. */
    start: { reloaded: boolean };
    stop: { reloading: boolean };
    step: { seconds: number };
    /** An admin has changed one of `mod.settings`. */
    setting: { key: string };
    login: Vetoable & { name: string; key: string };
  }

  /** Each also has `world`. */
  export interface WorldEvents {
    /** Also right after "start", for each world that is loaded already. */
    worldLoad: {};
    /** It is unloaded, deleted or reset. Not at a stop. */
    worldUnload: {};
    /** Before a player sets out for another world. */
    travel: Vetoable & { player: Player; from: World; to: World };
    /** There is no "leave" or "join". */
    travelled: { player: Player; from: World; to: World };
    /** Before a player is sent to another server, unless this one is draining. */
    changeServer: Vetoable & { player: Player; to: string };
    join: { player: Player };
    leave: { player: Player };
    chat: Vetoable & { player: Player; text: string };
    /** A private message. `to` is the name of a player, who may be on another server. */
    whisper: Vetoable & { player: Player; to: string; text: string };
    place: Vetoable & { player: Player; at: Vector; id: string; orientation: number };
    remove: Vetoable & { player: Player; at: Vector; id: string };
    /** These two come after every mod has allowed the edit, in the same step. */
    placed: { player: Player; at: Vector; id: string; orientation: number };
    /** `data` is what this mod had on the block. */
    removed: { player: Player; at: Vector; id: string; data: any };
    useBlock: Vetoable & { player: Player; at: Vector; id: string; normal: Vector; side: number };
    /** A handler may change `damage`. */
    hit: Vetoable & { player: Player; target: Actor; damage: number };
    use: Vetoable & { player: Player; target: Actor };
    overlap: { trigger: Actor; actor: Actor; entered: boolean };
    /** A handler may change `damage`. The server's causes are hit, attack, projectile, fall, trigger, script, command and module. */
    damage: Vetoable & { actor: Actor; attacker: Actor | undefined; cause: string; damage: number };
    /** After its damage. `at` is the exact point; `block` and `normal` are there if it met a block. */
    impact: { projectile: Actor; target: Actor | undefined; at: Vector; block?: Vector; normal?: Vector };
    /** A veto leaves the actor with the least health. */
    death: Vetoable & { actor: Actor; attacker: Actor | undefined };
    respawn: { player: Player };
    /** A player moves items between two slots. A swap raises two. */
    transfer: Vetoable & { player: Player; from: Inventory; fromSlot: number; to: Inventory; toSlot: number; stack: Stack };
    transferred: { player: Player; from: Inventory; fromSlot: number; to: Inventory; toSlot: number; stack: Stack };
    /** `stack` is all that is made, which may be the recipe several times over. */
    craft: Vetoable & { player: Player; recipe: string; stack: Stack };
    crafted: { player: Player; recipe: string; stack: Stack };
    /** A player in survival begins to dig. A handler may change `seconds`. `remove` and `removed` come at the end. */
    dig: Vetoable & { player: Player; at: Vector; id: string; seconds: number };
    drop: Vetoable & { player: Player; stack: Stack };
    /** `stack` is as much of what `actor` holds as fits. */
    pickup: Vetoable & { player: Player; stack: Stack; actor: Actor };
    /** `at` is the block aimed at, and `normal` its face. Both are absent if the player may not edit there. */
    useItem: Vetoable & { player: Player; stack: Stack; slot: number; at?: Vector; normal?: Vector };
    mode: { player: Player; mode: Mode };
    animation: { actor: Actor; name: string };
  }

  export type Events = ServerEvents & { [Name in keyof WorldEvents]: WorldEvents[Name] & { world: World } };

  /** Higher priorities are called first, across all mods. They go from -1000 to 1000; the default is 0. */
  export interface HandlerOptions { priority?: number }

  /** Returns a function that removes the handler. */
  export function on<Name extends keyof Events>(name: Name, handler: (event: Events[Name]) => void, options?: HandlerOptions): () => void;
  export function on(name: `${string}:${string}`, handler: (event: Vetoable & { [key: string]: any }) => void, options?: HandlerOptions): () => void;
}

// Timers count game time in whole steps, and stand still while the game of their world does.
declare function setTimeout(callback: () => void, milliseconds?: number): number;
declare function setInterval(callback: () => void, milliseconds?: number): number;
declare function clearTimeout(timer: number): void;
declare function clearInterval(timer: number): void;

declare const console: {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  debug(...values: unknown[]): void;
};
