import "./crowds.js";
