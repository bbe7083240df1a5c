import "./arena.js";
import "./crowds.js";
import "./homesteads.js";
import "./positions.js";
import "./steps.js";
import "./worlds.js";
