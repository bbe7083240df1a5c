/* The keys and values of the world's tables, for docs/reference/records.md. */
#include "regions.h"
#include "world/storage/store.h"

static const struct {
    vx_table table;
    const char *key, *value;
} records[] = {
    {VX_TABLE_META, "`format`", "u32 format of the world"},
    {VX_TABLE_META, "`settings`",
     "u64 seed, string terrain, varints tick, next actor id and next player number, bool has "
     "spawn, ivec3 spawn chunk and offset, bools spawn set by a mod and left unprotected, ivec3 "
     "blocks from it to where players start, signed varints of milliseconds: the world's date, the "
     "clock's lead over it, and how long that was doubted. Then a varint, the last world number "
     "given out. Only world 0 keeps the tick, the counters and the dates."},
    {VX_TABLE_META, "`blocks`",
     "varint count, then each type's identifier in order of number. If anything was "
     "[renamed](../modding/blocks.md#renaming), a list for blocks and one for items: a varint "
     "count, then for each the old and the new identifier and a bool takes data"},
    {VX_TABLE_META, "`stand-ins`",
     "For each concealed type, its identifier and then its stand-in's"},
    {VX_TABLE_META, "`checkpoint`",
     "u64 stamp at which replay starts, u64 stamp before which no record of kind 2 is left. Then a "
     "varint of milliseconds by which stamps are ahead after a wrong clock, and the signed varint "
     "date since when"},
    {VX_TABLE_META, "`unapplied`", "The edits that wait for damaged chunks, as one journal value"},
    {VX_TABLE_META, "`environment`",
     "vec3 uniform field, varint longest fall, three skies (the terrain's, and a fade's start and "
     "goal), varints the fade's first tick and its length. A sky is f32 light, u32 zenith and "
     "horizon, f32 stars and vec3 sun."},
    {VX_TABLE_META, "`decorators`",
     "varint count, then the name of each mod that had a decorator when it last ran"},
    {VX_TABLE_META, "`undecorated`, region",
     "8 varints with a bit for each chunk that has the record below, varint count, then for each "
     "mod its name and 8 varints for the chunks whose turn it has missed"},
    {VX_TABLE_META, "`undecorated`, chunk",
     "64 varints with a bit for each block edited since, and a blob of encoded blocks with what "
     "those were"},
    {VX_TABLE_RECIPES, "u64 XXH3-64 of the recipe", "The [recipe](../modding/terrain.md)"},
    {VX_TABLE_REGIONS, "region",
     "u64 recipe hash, then 8 varints with a bit for each stored chunk, bool decorates, and if so "
     "8 more for the chunks that have had their turn. Then, unless they are 0, varints rank and "
     "count, and for each neighbour of lower rank its offset, varint rank and u64 recipe hash"},
    {VX_TABLE_CHUNKS, "chunk",
     "Blob of [encoded blocks](../modding/blocks.md), varint tick: it has every edit made before "
     "that. Then a blob of varints: all type numbers that it may hold, or none if that is unknown"},
    {VX_TABLE_JOURNAL, "u64 stamp",
     "varint tick, signed varint Unix ms, then entries: varint kind and a blob"},
    {VX_TABLE_PLAYERS, "Public key",
     "varint number, string name, varint actor id, motion, vec3 look, blob of components, varint "
     "count and that many names, varint steps played, blob of belongings, bool has a respawn and "
     "if so two ivec3. Then varint world, string group, varint latest lasting world, bool has not "
     "stood there yet"},
    {VX_TABLE_NAMES, "Name", "Who owns it"},
    {VX_TABLE_ACTORS, "chunk, u64 id",
     "varint version (1), string class, motion, vec3 look, string name, blob of components, and if "
     "it [answers a player](../operating/grief.md#history), varints for who spawned it and who "
     "touched it lately (0 is nobody)"},
    {VX_TABLE_MOD_DATA, "u64 player number (0 for the mod itself), `MOD:KEY`",
     "string: a script's stored value, as JSON. After a leading `~`, strings that start with `~` "
     "stand for [other values](../../server/scripts/stored_value.h)."},
    {VX_TABLE_ROLES, "`r`, string name",
     "string base, varint count, then a string permission and a bool granted for each; bool allows "
     "nothing"},
    {VX_TABLE_ROLES, "`m`, little-endian u32 player number", "string player's name, string role"},
    {VX_TABLE_ACCESS, "`b` (ban), `m` (mute), `a` (allowed) or `i` (invite), then the target",
     "strings name, by and reason, signed varints since and until in Unix ms (0 is never)"},
    {VX_TABLE_AUTHORS,
     "u64 author: a player's number, 2²⁹ plus a token's, 2³⁰ plus a mod's, or 2³¹ plus a "
     "rollback's",
     "string name. A rollback adds what it covers: varint author, signed varints from and to in "
     "Unix ms, u64 end stamp, ivec3 low and high, varint world"},
    {VX_TABLE_HISTORY, "`a`, u32 author, u64 stamp at which the segment ends",
     "For each record of the journal: varints stamp less the one before, and 0"},
    {VX_TABLE_HISTORY, "`r`, region, the same stamp",
     "The same, with the index of a chunk in the place of 0"},
    {VX_TABLE_HISTORY, "`s`, the same stamp", "A blob for each of those keys, without the stamp"},
    {VX_TABLE_HISTORY, "`e`", "u64 stamp at which the latest segment ends"},
    {VX_TABLE_TOKENS, "SHA-256 of the secret",
     "varint kind (0 token, 1 session), varint author, strings name and role (empty for a "
     "player's own), the owner's varint number (0 is the operator), string name and blob key, blob "
     "hash of the token that made it, signed varints since and until in Unix ms"},
    {VX_TABLE_AREAS, "Name",
     "ivec3 low and high, the owner, varint count, and the trusted; each a varint player number "
     "and a string name. Bools holds near the spawn, and lost."},
    {VX_TABLE_AUDIT, "u64 Unix ms, u64 tick, u64 count",
     "strings who, action and outcome; then, if another server made it, string server"},
    {VX_TABLE_BLOCK_DATA, "chunk, u16 x + 16y + 256z within it, 1, a mod's name",
     "string: the mod's data, as in `mod_data`"},
    {VX_TABLE_BLOCK_DATA, "The same, 2, a side such as `+x`", "varint colour, string text"},
    {VX_TABLE_BLOCK_DATA, "The same, 3, a mod's name", "varint tick at which its timer is due"},
    {VX_TABLE_BLOCK_DATA, "The same, 4, an inventory's name",
     "varint count of stacks, and for each varints slot and count, string item, varint wear and "
     "string data. An empty inventory has no record."},
    {VX_TABLE_BLOCK_DATA, "The same, 5, a number in digits",
     "Likewise: the stacks of a block that is gone, which are not on the ground yet"},
    {VX_TABLE_WORLDS, "u32 world number",
     "strings name and inventory group, varint stage (0 ready, 1 being made, 2 set aside, 3 being "
     "purged), bools temporary and loaded, varints mode (0 follows the setting) and game state, "
     "i32 "
     "spawn radius (-1 follows the setting), bool locked, u64 seed, string terrain, signed varint "
     "Unix ms when it was made or set aside. For number 0, no record means a world `main`, and an "
     "empty one means that it is gone."},
    {VX_TABLE_PARKED, "u32 player number, `p`, u32 world number",
     "Where the player last stood in that world: motion, vec3 look, bool has a respawn, two ivec3"},
    {VX_TABLE_PARKED, "u32 player number, `g`, a group's name",
     "What the player has in that group while they are in another: blobs of components and "
     "belongings"},
    {VX_TABLE_WORLD_DATA, "u32 world number, u8 table number, the key",
     "A record of `meta`, `recipes`, `regions`, `chunks`, `journal`, `actors`, `areas` or "
     "`block_data`, for every world but number 0"},
    {VX_TABLE_CLUSTER, "`s`",
     "varints: the latest operation posted, the latest applied and its run, the database's "
     "generation and count of accepted restores, and the restores that are not accepted and not "
     "yet told to the database (1 this server, 2 the database), and the first 8 bytes of the "
     "server's key"},
    {VX_TABLE_CLUSTER, "`as`",
     "How far the [accounts are shared](../internals/cluster.md#accounts): varint phase, signed "
     "varints cluster's id, latest change read, latest stamp and stamp of joining, and four bools"},
    {VX_TABLE_CLUSTER, "`av`, little-endian u64 cluster's id, strings kind and id",
     "The latest version of a shared record: signed varints stamp and until, blob value"},
    {VX_TABLE_CLUSTER, "`c`, a player's key",
     "This server holds their belongings: string name, string inventory group, varint epoch, bool "
     "whether its own were added, blob of [what is not in "
     "use](../internals/cluster.md#presence-and-belongings)"},
    {VX_TABLE_CLUSTER, "`o`, u64 number",
     "An operation in the [outbox](../internals/cluster.md#the-outbox): varint run, string kind, "
     "blob of parameters"},
    {VX_TABLE_MODERATION, "`r`",
     "What `admit` has set: varint (0 everyone, 1 known, 2 listed), string by, varint Unix ms"},
    {VX_TABLE_MODERATION, "`v`, u32 player number",
     "varints: visits, the first and the latest in Unix ms, a count, and that many dates of "
     "records "
     "in `addresses`"},
    {VX_TABLE_MODERATION, "`n`, a player's key, an id of six hexadecimal digits",
     "bools is a warning and was seen, varint Unix ms, strings by and text"},
    {VX_TABLE_ADDRESSES, "u64 Unix ms of its last use, u32 player number",
     "16 bytes of IPv6, or of IPv4 mapped into that"},
};

void vx_doc_records(vx_writer *out) {
#define TABLE(code, name, version) {name, version},
    static const struct {
        const char *name;
        int version;
    } tables[] = {VX_TABLES(TABLE)};
    vx_doc_print(out,
                 "| Number | Table | Version | Key | Value |\n| --- | --- | --- | --- | --- |\n");
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        const size_t start = out->size;
        for (size_t i = 0; i < VX_COUNT(records); i++)
            if (records[i].table == table)
                vx_doc_print(out, "| %d | `%s` | %d | %s | %s |\n", (int)table, tables[table].name,
                             tables[table].version, records[i].key, records[i].value);
        VX_ASSERT(out->size > start); /* a new table needs a row above */
    }
}
