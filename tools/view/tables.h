/* voxel-view's options, preferences and keys. `tools/dev docs` copies them into
 * docs/reference/voxel-view.md, so this file needs no SDL. */
#pragma once

/* clang-format off */
/* X(name, value or NULL, help) */
#define VX_VIEW_OPTIONS(X) \
    X("server", "HOST:PORT", "Join a server, such as [::1]:26800; the port is 26800 unless given") \
    X("standalone", NULL, "Play alone, in the world that the user directory holds") \
    X("user-dir", "DIR", "Holds prefs.conf, your key and your world (~/.local/share/voxel-view)") \
    X("name", "NAME", "What others call you (player.name)") \
    X("language", "TAG", "Language of mods' texts, such as de or pt-BR (player.language)") \
    X("size", "WxH", "Size of the picture (video.size)") \
    X("fov", "DEGREES", "Field of view (video.fov)") \
    X("invite", "CODE", "An invite, for a server with an allow list") \
    X("view-distance", "N", "Radius in chunks (video.view_distance)") \
    X("pref", "SECTION.KEY=VALUE", "Override a line of prefs.conf; may be repeated") \
    X("look", "X,Y,Z", "Direction in which to look at first") \
    X("no-hud", NULL, "Draw the world alone") \
    X("screenshot", "FILE", "Open no window: wait for the chunks in view, write a PNG, and leave") \
    X("script", "FILE", "Open no window: press keys, click and take pictures as the file says") \
    X("record-audio", "FILE", "Write what is heard to a WAV; with no display, 5 s unless told") \
    X("seconds", "S", "Leave this long after the world has loaded") \
    X("frames", "N", "Open no window: draw N frames while turning round, and print their times") \
    X("timeout", "S", "Give up on a server that lets nobody in for this long (15)") \
    X("seed", "N", "Standalone: seed of a new world") \
    X("set", "SECTION.KEY=VALUE", "Standalone: override a line of server.conf; may be repeated") \
    X("mods-dir", "DIR", "Standalone: where mods are (mods in the user directory)") \
    X("data-dir", "DIR", "Standalone: where the base game's data is")

/* X(key, type, default, least, most, the function in prefs.c that checks it, help) */
#define VX_PREFS(X) \
    X("player.name", STRING, "", 0, 0, check_name, "What others call you. Empty takes your login name") \
    X("player.language", STRING, "", 0, 0, check_language, "Language of mods' texts, such as de or pt-BR. Empty takes your locale's") \
    X("video.size", STRING, "960x540", 0, 0, check_size, "Width and height of the window, in pixels, each from 64 to 8192") \
    X("video.fov", FLOAT, "70", 30, 120, NULL, "Field of view, in degrees from the top to the bottom") \
    X("video.view_distance", INT, "0", 0, VX_MAX_VIEW_DISTANCE, NULL, "Radius in chunks of 16 m, up to the server's. 0 takes the server's") \
    X("video.max_fps", INT, "60", 10, 1000, NULL, "Most frames in a second") \
    X("video.font", STRING, "DejaVu Sans", 0, 0, NULL, "Family of the font. What it lacks comes from others that are installed") \
    X("audio.enabled", BOOL, "true", 0, 0, NULL, "Whether to play sound") \
    X("mouse.sensitivity", FLOAT, "1", 0.01, 20, NULL, "How fast the mouse turns you. At 1, a full turn is about 2500 counts") \
    X("mouse.invert", BOOL, "false", 0, 0, NULL, "Whether pushing the mouse looks down")

/* X(CODE, key in the file, default, help) */
#define VX_ACTIONS(X) \
    X(FORWARD, "forward", "W", "Walk forward") \
    X(BACK, "back", "S", "Walk back") \
    X(LEFT, "left", "A", "Walk left") \
    X(RIGHT, "right", "D", "Walk right") \
    X(JUMP, "jump", "Space", "Jump, or rise when adrift or flying") \
    X(SINK, "sink", "Left Shift", "Walk slowly, or sink when adrift or flying") \
    X(TURN, "turn", "R", "Give the next blocks a quarter turn") \
    X(NEXT_BLOCKS, "next_blocks", "Tab", "Show the next page of blocks") \
    X(INVENTORY, "inventory", "E", "Open your inventory, and craft") \
    X(DROP, "drop", "Q", "Drop one item, or with Ctrl the stack") \
    X(CHAT, "chat", "T", "Type a line of chat") \
    X(HUD, "hud", "F1", "Show or hide all that is drawn over the world") \
    X(SCREENSHOT, "screenshot", "F2", "Save the picture in screenshots/") \
    X(OVERLAY, "overlay", "F3", "Show or hide the frame rate and the figures") \
    X(FULLSCREEN, "fullscreen", "F11", "Fill the screen, or return to a window") \
    X(EDIT, "edit", "F4", "Enter or leave the edit mode") \
    X(FLY, "fly", "G", "Fly, or walk") \
    X(FILL, "fill", "F", "Fill the selection with the chosen block") \
    X(CLEAR, "clear", "X", "Fill the selection with air") \
    X(COPY, "copy", "C", "Copy the selection") \
    X(PASTE, "paste", "V", "Paste into the green box") \
    X(UNDO, "undo", "Z", "Undo your last edit") \
    X(REDO, "redo", "Y", "Redo an undone edit") \
    X(DESELECT, "deselect", "Backspace", "Drop the selection and the picked actor") \
    X(SPAWN, "spawn", "N", "Place an actor where you aim") \
    X(MOVE, "move", "M", "Move the picked actor to where you aim") \
    X(INSPECT, "inspect", "I", "Show the picked actor's properties") \
    X(SET, "set", "P", "Change a property of the picked actor") \
    X(ATTACH, "attach", "K", "Attach a script or component to it") \
    X(DESTROY, "destroy", "Delete", "Destroy the picked actor") \
    X(SAVE_LEVEL, "save_level", "F5", "Save the selection as a level") \
    X(LOAD_LEVEL, "load_level", "F9", "Load a level")
/* clang-format on */
