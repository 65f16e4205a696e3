// A page that comes from a file may not fetch it. So it opens itself in a hidden frame, which only tells its stamp.
{
  const { stamp } = document.currentScript.dataset;
  if (location.search === "?stamp") {
    parent.postMessage(stamp, "*");
    window.stop();
  } else {
    let probe;
    setInterval(() => {
      probe?.remove();
      probe = Object.assign(document.createElement("iframe"), { hidden: true, src: "?stamp" });
      if (!document.hidden) document.body.append(probe);
    }, 1000);
    addEventListener("message", ({ source, data }) => {
      if (source !== probe?.contentWindow || data === stamp) return;
      dispatchEvent(new Event("animc-reload"));
      location.reload();
    });
  }
}
