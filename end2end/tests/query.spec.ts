import type { Page } from "@playwright/test";
import { family, JOINERY } from "../support/files.ts";
import { expect, heading, link, open, rows, test } from "../support/test.ts";

test.beforeEach(async ({ page, signInAs }) => {
  await signInAs("viewer");
  await open(page, "/query");
});

async function run(page: Page, sql: string) {
  await page.getByLabel("SQL").fill(sql);
  await page.keyboard.press("Control+Enter");
}

test("an answer links to its families, and Back returns to it", async ({ page, server }) => {
  const [id] = await server.addFamilies(...JOINERY);
  const sql = `SELECT family_id, to_mm("Width") AS width FROM types WHERE "Width" > mm(1000)`;
  await run(page, sql);
  await expect(rows(page, "Answer").locator("td")).toHaveText([id, "1200"]);
  await link(page.getByRole("table"), id).click();
  await expect(heading(page)).toHaveText("Barn Door");
  await page.goBack();
  await expect(page.getByLabel("SQL")).toHaveValue(sql);

  await run(page, `SELECT family FROM types WHERE "Width" > 900`);
  await expect(page.getByRole("note")).toContainText("mm(");
});

test("an error marks its cause, and selects it in the editor", async ({
  page,
  server,
  expectFailedRequest,
}) => {
  expectFailedRequest(400);
  await server.addFamilies(...JOINERY);
  await run(page, `SELECT family,\n  '门', "Widht"\nFROM types`);
  await expect(page.getByRole("alert")).toContainText("Width");
  await expect(page.locator("mark")).toHaveText(`"Widht"`);
  await page.getByRole("button", { name: "Go to line 2" }).click();
  await page.keyboard.type(`"Width"`);
  await page.keyboard.press("Control+Enter");
  await expect(rows(page, "Answer")).toHaveCount(6);
});

test("a slow query does not hold up the next", async ({ page }) => {
  await page.route("**/sql", () => {}, { times: 1 });
  await Promise.all([page.waitForRequest("**/sql"), run(page, "SELECT 'slow'")]);
  await Promise.all([page.waitForEvent("requestfailed"), run(page, "SELECT 'quick'")]);
  await expect(rows(page, "Answer")).toHaveText(["quick"]);
});

test("ten thousand rows are shown a page at a time", async ({ page, server }) => {
  await server.addFamilies(family("Shim", "Doors", "Oak", [...Array(100).keys()]));
  await run(
    page,
    `SELECT round(to_mm(a."Width") * 100 + to_mm(b."Width")) FROM types a, types b ORDER BY 1`,
  );
  await expect(page.getByRole("status")).toContainText("10,000 rows");
  await link(page.getByRole("navigation", { name: "Pages" }), "100").click();
  await expect(rows(page, "Answer")).toHaveCount(100);
  await expect(rows(page, "Answer").last()).toHaveText("9999");
});

test("every example runs, even on an empty library", async ({ page }) => {
  const examples = await page.getByRole("complementary").getByRole("link").all();
  expect(examples.length).toBeGreaterThan(0);
  for (const example of examples) {
    const [answer] = await Promise.all([page.waitForResponse("**/sql"), example.click()]);
    expect(await answer.json()).toMatchObject({ rows: [], warnings: [] });
    await expect(page.getByLabel("SQL")).toHaveValue(answer.request().postDataJSON().sql);
  }
});
