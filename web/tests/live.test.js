// Live updates, long tables, storms and lost connections.
import assert from "node:assert/strict";
import {
  api,
  browserTests,
  event,
  eventually,
  expectText,
  expectTexts,
  ingest,
  minutesAgo,
  texts,
  withProxy,
} from "./support.js";

const many = (count, prefix, first) =>
  Array.from({ length: count }, (_, i) => event(`${prefix}-${i}`, { first }));
const COUNTS = "td.series-count";
const streamDropped = (page) =>
  page.waitForEvent("requestfailed", (request) => request.url().includes("/stream"));

await browserTests({
  async "series appear and rise, but not while paused"({ page, open }) {
    const first = minutesAgo(3);
    await ingest("a", [event("one", { name: "one", first })]);
    await open("?view=series&cluster=a");
    await expectTexts(page, COUNTS, ["1"]);
    await ingest("a", [event("two", { count: 2, first: minutesAgo(2) })]);
    await expectTexts(page, COUNTS, ["2", "1"]);

    const dropped = streamDropped(page);
    await page.getByRole("button", { name: "Live" }).click();
    await dropped;
    await ingest("a", [event("one", { name: "one", first, last: minutesAgo(1), count: 7 })]);
    await page.waitForResponse(/\/clusters/);
    assert.deepEqual(await texts(page, COUNTS), ["2", "1"]);
    await page.getByRole("button", { name: "Paused" }).click();
    await expectTexts(page, COUNTS, ["7", "2"]);
    await expectText(page, ".legend", /Warning9/);
  },

  async "rows stay in place while they are read"({ page, open }) {
    const first = minutesAgo(5);
    await ingest("b", [event("low", { name: "low", first }), event("top", { count: 2 })]);
    await open("?view=series&cluster=b");
    await expectTexts(page, COUNTS, ["2", "1"]);
    await page.locator(".row").last().hover();
    const before = await page.locator(".row").last().boundingBox();
    await ingest("b", [
      event("low", { name: "low", first, last: minutesAgo(0.5), count: 4 }),
      event("new", { count: 3, first: minutesAgo(0) }),
    ]);
    await expectTexts(page, ".waiting", ["Show 1 new series"]);
    await expectTexts(page, COUNTS, ["2", "4"]);
    assert.deepEqual(await page.locator(".row").last().boundingBox(), before);
    await page.getByRole("button", { name: "Show 1 new series" }).click();
    await expectTexts(page, COUNTS, ["3", "4", "2"]);
  },

  async "merged series become one row"({ page, open }) {
    await ingest(
      "c",
      [20, 10].map((ago) => event("pod", { first: minutesAgo(ago) })),
    );
    await open("?view=series&cluster=c");
    await expectTexts(page, COUNTS, ["1", "1"]);
    await ingest("c", [event("pod", { first: minutesAgo(15) })]);
    await expectTexts(page, COUNTS, ["3"]);
  },

  async "a storm is polled, and 10,000 rows keep the document small"({ page, open }) {
    await ingest("d", many(1, "calm", minutesAgo(30)));
    // The page's clock moves only when told to, so the gust is a storm however slowly it arrives.
    await page.clock.install({ time: minutesAgo(60) });
    await page.clock.pauseAt(minutesAgo(0));
    let streaming = false;
    page.on("response", (response) => {
      streaming ||= response.url().includes("/stream");
    });
    await open("?view=series&cluster=d");
    await eventually(() => page.clock.runFor(100).then(() => streaming), true);
    const dropped = streamDropped(page);
    await ingest("d", many(2000, "gust", minutesAgo(20)));
    await dropped;
    await page.clock.runFor(1000);
    await expectText(page, ".toolbar", /Too many changes/);
    await page.clock.resume();
    await ingest("d", many(8000, "storm", minutesAgo(10)));
    await page.reload();
    await eventually(async () => {
      await page.locator("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
      return texts(page, ".toolbar h2");
    }, ["10,001 series"]);
    await page.locator("main").evaluate((main) => main.scrollTo(0, main.scrollHeight));
    await page.getByText("Back-off restarting calm-0").waitFor();
    assert.ok((await page.locator(".row").count()) < 60);
    assert.equal((await api("groups?by=cluster&cluster=d")).items[0].count, 10_001);
  },

  async "under a path prefix, a lost connection is told and made good"({ page, open, allow }) {
    allow(/net::ERR_/);
    await ingest("e", [event("before", { first: minutesAgo(3) })]);
    await withProxy(async (proxy) => {
      await open("?view=series&cluster=e", proxy.url);
      await expectTexts(page, COUNTS, ["1"]);
      proxy.down(true);
      await expectText(page, ".toast", /Connection lost/);
      await expectTexts(page, ".coverage", ["Coverage unknown"]);
      assert.deepEqual(await texts(page, COUNTS), ["1"]);

      await ingest("e", [event("during", { count: 2, first: minutesAgo(2) })]);
      // A position from long ago gets a reset, as one from before a restart does.
      proxy.rewrite = (path) => {
        if (path.includes("/stream")) proxy.rewrite = (same) => same;
        return path.replace(/after=\d+/, "after=1");
      };
      proxy.down(false);
      await expectTexts(page, COUNTS, ["2", "1"]);
      await expectTexts(page, ".toast", []);
      await ingest("e", [event("after", { count: 3 })]);
      await expectTexts(page, COUNTS, ["3", "2", "1"]);
    });
  },
});
