// Usage: drive_page.cjs CHROMIUM. Each line of input is a visit: a page's file and steps. For each it prints a line of
// JSON with what it saw after each step. One browser serves them all.
const fs = require("node:fs");
const readline = require("node:readline");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const settle = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
const row = (list) => (page, name) => page.locator(list).getByTitle(name, { exact: true }).first().click();

/** The place on the timeline of a share of the clip, at the height of the row with that label. */
async function onTimeline(page, share, label) {
  const { x, y, width, height } = await page.locator("#scrub").boundingBox();
  const line = label ? await page.locator("#gutter").getByTitle(label, { exact: true }).boundingBox() : { y, height };
  return [x + 8 + share * (width - 16), line.y + line.height / 2];
}

const ACTIONS = {
  look() {},
  clip: row("#clips"),
  bone: row("#bones"),
  event: row("#events"),
  tab: (page, name) => page.locator("#tabs").getByText(name).click(),
  click: (page, selector) => page.click(selector),
  focus: (page, selector) => page.focus(selector),
  type: (page, text) => page.keyboard.type(text),
  async key(page, keys) {
    for (const key of [keys].flat()) await page.keyboard.press(key);
  },
  shot: (page, path) => page.locator("#view").screenshot({ path }),
  wholeShot: (page, path) => page.screenshot({ path }),
  resize: (page, [width, height]) => page.setViewportSize({ width, height }),
  scrub: async (page, share) => page.mouse.click(...(await onTimeline(page, share))),
  hover: async (page, [share, label]) => page.mouse.move(...(await onTimeline(page, share, label))),
  /** Clicks a choice, or types a number. */
  async set(page, [parameter, value]) {
    const field = page.locator(`fieldset[name="${parameter}"]`);
    if (typeof value === "string") return field.getByLabel(value, { exact: true }).click();
    await field.locator("[type=number]").fill(String(value));
    await field.locator("[type=number]").blur();
  },
  async clickNode(page, node) {
    await page.click("#overlay", { position: await page.evaluate((index) => window.animcDrawn().places[index], node) });
  },
  async orbit(page, pixels) {
    await page.mouse.move(600, 200);
    await page.mouse.down();
    await page.mouse.move(600 + pixels, 200);
    await page.mouse.up();
  },
  playPast: (page, time) => page.waitForFunction((least) => window.animcDrawn().time > least, time),
  /** Saves one file over another, and waits for the page to load itself again. */
  async save(page, [from, to]) {
    fs.copyFileSync(from, to);
    await page.waitForEvent("load", { timeout: 120000 });
    await page.waitForFunction(() => window.animcDrawn?.());
  },
};

function look() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => all(selector).map((found) => found.textContent);
  const seen = (selector) => all(selector).find((found) => found.checkVisibility())?.textContent ?? null;
  const rows = (selector) => all(`${selector} > :not([hidden])`).map((found) => [...found.children].map((cell) => cell.textContent));
  const { scrollWidth, scrollHeight } = document.documentElement;
  const { top, bottom } = document.getElementById("view").getBoundingClientRect();
  return {
    ...window.animcDrawn(),
    bones: text("#bones > :not([hidden]) span"),
    picked: text("#bones [aria-selected] span"),
    still: text("#bones .still span"),
    clips: rows("#clips"),
    events: rows("#events"),
    gutter: rows("#gutter"),
    switches: text("#switches button"),
    verdict: seen("#verdict"),
    failure: seen("#failure"),
    tip: seen("#tip"),
    focus: document.activeElement.id,
    tabStops: all("button, input, select, [tabindex='0']").filter((found) => found.checkVisibility()).length,
    cutNames: all(".list span").filter((found) => found.scrollWidth > found.clientWidth).length,
    viewHeight: Math.min(bottom, innerHeight) - Math.max(top, 0),
    overflows: scrollWidth > innerWidth || scrollHeight > innerHeight,
    title: document.title,
    bold: text("b"),
  };
}

async function visit(browser, { file, steps, width = 1120, height = 620, scale = 1 }) {
  const page = await browser.newPage({ viewport: { width, height }, deviceScaleFactor: scale, reducedMotion: "reduce" });
  const seen = { errors: [], requests: [], looks: [] };
  page.on("console", (message) => (message.type() === "error" || /INVALID/.test(message.text())) && seen.errors.push(message.text()));
  page.on("pageerror", (error) => seen.errors.push(error.stack));
  page.on("request", (request) => seen.requests.push(request.url()));
  try {
    await page.goto(pathToFileURL(file).href);
    await page.waitForFunction(() => window.animcDrawn?.());
    for (const [action, argument] of steps) {
      await ACTIONS[action](page, argument);
      await settle(page);
      seen.looks.push(await page.evaluate(look));
    }
  } catch (error) {
    seen.errors.push(String(error));
  }
  await page.close();
  return seen;
}

(async () => {
  const browser = await chromium.launch({ executablePath: process.argv[2], args: ["--enable-unsafe-swiftshader"] });
  try {
    for await (const line of readline.createInterface({ input: process.stdin })) console.log(JSON.stringify(await visit(browser, JSON.parse(line))));
  } finally {
    await browser.close();
  }
})();
