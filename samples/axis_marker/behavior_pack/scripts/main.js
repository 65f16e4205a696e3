import "./animc/animc_axis_marker/animc.gaze.js";
