// Where the panels go: in columns beside the view where there is room, and else behind tabs.
function arrangePanels() {
  element("parameters-panel").hidden = !showParameters;
  element("events-panel").hidden = !clips.some(({ events }) => events.length);
  const panels = [...document.querySelectorAll("section:not([hidden])")];
  const hasInspector = panels.length > 2;
  element("inspector").hidden = !hasInspector;

  const tabs = panels.map((panel) => make("button", { onclick: () => showPanel(panel) }, panel.querySelector("h2").textContent));
  const revealRows = () => Object.values(lists).forEach((list) => list.reveal());
  function showPanel(chosen) {
    panels.forEach((panel, index) => (tabs[index].ariaPressed = panel.classList.toggle("current", panel === chosen)));
    revealRows();
  }
  element("tabs").append(...tabs);
  showPanel(panels[0]);

  const narrow = matchMedia(`(max-width: ${hasInspector ? 1099 : 760}px), (max-height: 480px)`);
  narrow.onchange = () => {
    document.body.classList.toggle("tabbed", narrow.matches);
    revealRows();
  };
  narrow.onchange();
}
