// Usage: drive_page.cjs CHROMIUM < VISIT. A visit is a page's file and steps. Prints what it saw after each, as JSON.
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const settle = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

const ACTIONS = {
  clip: (page, name) => page.locator("#clips").getByTitle(name, { exact: true }).click(),
  bone: (page, name) => page.locator("#bones").getByTitle(name, { exact: true }).click(),
  click: (page, selector) => page.click(selector),
  key: (page, key) => page.keyboard.press(key),
  shot: (page, path) => page.locator("#view").screenshot({ path }),
  async scrub(page, share) {
    const { width, height } = await page.locator("#scrub").boundingBox();
    await page.click("#scrub", { position: { x: 8 + share * (width - 16), y: height / 2 } });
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
  const text = (selector) => [...document.querySelectorAll(selector)].map((found) => found.textContent);
  const overflows = document.documentElement.scrollWidth > innerWidth;
  const lists = { bones: text("#bones span"), picked: text("#bones [aria-pressed=true] span"), layers: text("#layers button") };
  return { ...window.animcDrawn(), ...lists, title: document.title, bold: text("b"), overflows };
}

async function visit(browser, { file, steps, width = 900 }) {
  const page = await browser.newPage({ viewport: { width, height: 620 }, reducedMotion: "reduce" });
  const seen = { errors: [], requests: [], looks: [] };
  page.on("console", (message) => (message.type() === "error" || /INVALID/.test(message.text())) && seen.errors.push(message.text()));
  page.on("pageerror", (error) => seen.errors.push(String(error)));
  page.on("request", (request) => seen.requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.waitForFunction(() => window.animcDrawn?.());
  for (const [action, argument] of steps) {
    await ACTIONS[action](page, argument);
    await settle(page);
    seen.looks.push(await page.evaluate(look));
  }
  await page.close();
  return seen;
}

(async () => {
  const browser = await chromium.launch({ executablePath: process.argv[2], args: ["--enable-unsafe-swiftshader"] });
  try {
    console.log(JSON.stringify(await visit(browser, JSON.parse(fs.readFileSync(0, "utf8")))));
  } finally {
    await browser.close();
  }
})();
