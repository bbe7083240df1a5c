import "./arena.js";
import "./crowds.js";
import "./positions.js";
