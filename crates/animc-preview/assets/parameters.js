// The controls of a character's parameters.
/** Whether the layers only ever ask if a parameter is 0 or 1. The graph does not say which were declared as flags. */
function isFlag(index) {
  const { min, max, default: start } = graph.parameters[index];
  const reads = (value) => value?.parameter === index;
  const asksMore = ({ parts, left, right }) => parts?.some(asksMore) ?? [[left, right], [right, left]].some(([a, b]) => reads(a) && b !== 0 && b !== 1);
  const weighs = (layer) => [layer, ...layer.states.flatMap(({ tree }) => nodesOfTree(tree))].some(({ weight, by }) => reads(weight) || reads(by));
  const needsMore = (layer) => weighs(layer) || layer.transitions.some(({ when }) => asksMore(when));
  return min === 0 && max === 1 && Number.isInteger(start) && !graph.layers.some(needsMore);
}

/** Each control is its elements, and a function that shows a value in them. */
function choiceControl(index, choices, set) {
  const radios = choices.map((_, value) => make("input", { type: "radio", name: `parameter-${index}`, onchange: () => set(value) }));
  const labels = radios.map((radio, value) => make("label", {}, radio, choices[value]));
  return [make("div", { className: "choices" }, ...labels), (shown) => radios.forEach((radio, value) => (radio.checked = value === shown))];
}

function numberControl({ name, min, max }, set) {
  const step = 10 ** Math.floor(Math.log10(max - min || 1) - 1.5);
  const slider = make("input", { type: "range", min, max, step, ariaLabel: name, hidden: min === null || max === null });
  const field = make("input", { type: "number", step: "any", ariaLabel: `${name}, as a number` });
  slider.oninput = field.onchange = ({ target }) => set(target.valueAsNumber);
  const showValue = (value) => {
    slider.value = value;
    if (document.activeElement !== field) field.value = Number(value.toPrecision(4));
  };
  return [make("div", { className: "number" }, slider, field), showValue];
}

/** Calls `set` with a parameter's index and its new value. Gives a function that shows the values of all. */
function listParameters(set) {
  const shows = graph.parameters.map((parameter, index) => {
    const choices = parameter.choices.length ? parameter.choices : isFlag(index) && ["off", "on"];
    const setOwn = (value) => set(index, value);
    const [control, showValue] = choices ? choiceControl(index, choices, setOwn) : numberControl(parameter, setOwn);
    element("parameters").append(make("fieldset", { name: parameter.name, disabled: !liveClip }, make("legend", {}, parameter.name), control));
    return showValue;
  });
  element("restart").hidden = !liveClip;
  return (values) => shows.forEach((showValue, index) => showValue(values[index]));
}
