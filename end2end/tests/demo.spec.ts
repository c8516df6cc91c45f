import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import formats from "ajv-formats";
import { type Demo, inDemo } from "../support/demo.ts";
import { checkPresentation } from "../support/presentation.ts";
import { button, cards, expect, heading, link, open, region, rows, test } from "../support/test.ts";
import { freshness } from "../support/warehouse.ts";

type EpcisEvent = { type: string; bizStep: string };

test("in the demo, from a filter in the library to the shelf that holds the goods", async ({
  page,
  folder,
}) => {
  test.slow();
  await inDemo(join(folder, "demo"), async (demo) => {
    await open(page, demo.url);
    await page.getByLabel("Parameter name").fill("Fire Rating");
    await page.getByLabel("Equals").fill("90 min");
    await button(page, "Add condition").click();
    await expect(link(page, "Remove Fire Rating = 90 min")).toBeVisible();
    await link(page, /^In stock/).click();
    await expect(cards(page)).toHaveCount(1);
    const family = await cards(page).innerText();
    await cards(page).click();

    await expect(heading(page)).toHaveText(family);
    // Goods are shipped while we look, so it is the shelf with the most.
    const shelves = rows(page, "Stock")
      .getByRole("listitem")
      .filter({ hasText: /^aisle/ });
    await expect(shelves.first()).toBeVisible();
    await checkPresentation(page);
    const held = (await shelves.allInnerTexts()).map((text) => text.split(" "));
    const [[zone]] = held.sort((a, b) => Number(b[1]) - Number(a[1]));
    await link(shelves, zone).click();

    await expect(heading(page)).toHaveText("Builders' yard");
    await expect(freshness(page)).toHaveText("Live");
    await expect(link(page, `Only ${family}`)).toBeVisible();
    const goods = region(page, `In ${zone}`).getByRole("listitem");
    await expect(goods.first()).toBeVisible();
    await expect(goods.filter({ hasNotText: "90-minute fire door" })).toHaveCount(0);
    await goods.first().getByRole("link").click();

    await expect(page.getByAltText(`Picture of ${family}`)).toHaveJSProperty("naturalWidth", 128);
    await expect(page.locator(".values div").filter({ hasText: "Fire Rating" })).toContainText(
      "90 min",
    );
    await checkPresentation(page);
  });
});

test("the demo's EPCIS events are valid under GS1's schema", async ({ folder }) => {
  test.skip(!process.env.TALLYARD_SAMPLES, "needs TALLYARD_SAMPLES");
  test.slow();
  const schema = readFileSync(
    join(process.env.TALLYARD_SAMPLES ?? "", "epcis-schema.json"),
    "utf8",
  );
  const validate = formats.default(new Ajv({ strict: false })).compile(JSON.parse(schema));
  await inDemo(join(folder, "demo"), async (demo) => {
    const kinds = new Set<string>();
    for (const query of ["perPage=2000", "MATCH_epc=ABCD"]) {
      for await (const document of pages(demo, `/api/v1/epcis/events?${query}`)) {
        const events: EpcisEvent[] = document.epcisBody.queryResults.resultsBody.eventList;
        for (const { type, bizStep } of events) kinds.add(`${type} ${bizStep}`);
        validate(document);
        expect(validate.errors).toBeNull();
      }
    }
    expect([...kinds].sort()).toEqual([
      "AggregationEvent packing",
      "AggregationEvent unpacking",
      "ObjectEvent arriving",
      "ObjectEvent departing",
    ]);
  });
});

async function* pages({ url, token }: Demo, first: string) {
  for (let path: string | undefined = first; path; ) {
    const answer: Response = await fetch(url + path, {
      headers: { authorization: `Bearer ${token}` },
    });
    yield await answer.json();
    path = answer.headers.get("link")?.match(/<(.+)>; rel="next"/)?.[1];
  }
}
