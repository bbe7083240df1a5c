import "./arena.js";
import "./crowds.js";
