import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkPresentation } from "../support/presentation.ts";
import { button, expect, link, open, test } from "../support/test.ts";

test("an admin adds, tests and removes a source", async ({
  page,
  signInAs,
  folder,
  expectFailedRequest,
}) => {
  expectFailedRequest(400);
  const lists = join(folder, "lists");
  mkdirSync(lists);
  writeFileSync(join(lists, "Door Stock.csv"), "Code,On hand\nD-17,4\n");
  await signInAs("admin");
  await open(page, "/admin/sources");
  await expect(page.getByText("There are no sources yet")).toBeVisible();

  await page.getByLabel("Name in SQL").fill("depot");
  await page.getByLabel("Location").fill(join(folder, "data", "catalog.sqlite"));
  await button(page, "Test and add").click();
  await expect(page.getByRole("alert")).toContainText("which no query may read");
  await page.getByLabel("Location").fill(lists);
  await button(page, "Test and add").click();
  const sources = page.getByRole("list", { name: "Sources" });
  await expect(sources.getByRole("status")).toHaveText("1 table");
  await expect(page.getByLabel("Location")).toBeEmpty();
  await checkPresentation(page);

  await link(sources, "door_stock").click();
  await expect(page.getByRole("cell", { name: "D-17" })).toBeVisible();
  await open(page, "/admin/sources");
  await expect(sources.getByRole("status")).toHaveText("1 table");
  rmSync(lists, { recursive: true });
  await button(sources, "Test").click();
  await expect(sources.getByRole("alert")).toContainText("its path cannot be opened");

  page.once("dialog", (dialog) => dialog.accept());
  await button(sources, "Remove").click();
  await expect(page.getByText("There are no sources yet")).toBeVisible();
});

test("a librarian uploads a price list, and settles its doubt", async ({
  page,
  signInAs,
  expectFailedRequest,
}) => {
  expectFailedRequest(400);
  await signInAs("librarian");
  await open(page, "/query/sheets");
  const buffer = Buffer.from("Prices\n\nCode;<b>Net</b>\n007;1.250 €\nTotal;1.250 €\n");
  await expect(page.getByLabel("File")).toBeEnabled();
  await page.getByLabel("File").setInputFiles({ name: "Price List.csv", mimeType: "", buffer });
  await expect(page.getByLabel("Name in SQL")).toHaveValue("price_list");
  await button(page, "Upload").click();
  await expect(page.getByRole("alert")).toContainText('Line 4: the mark in "1.250 €"');
  await page.getByLabel("Decimal mark").selectOption("comma");
  await button(page, "Upload").click();

  const sheets = page.getByRole("list", { name: "Sheets" });
  await expect(sheets).toContainText("Line 5 was left out as a total");
  await checkPresentation(page);
  await link(sheets, "See its rows").click();
  await expect(page.getByRole("cell")).toContainText(["007", /1,?250/]);

  await open(page, "/query/sheets");
  await link(sheets, "Join to types").click();
  await expect(page.getByLabel("Column to match")).toContainText("b_net_b");

  await open(page, "/query/sheets");
  page.once("dialog", (dialog) => dialog.accept());
  await button(sheets, "Delete").click();
  await expect(page.getByText("There are no sheets yet")).toBeVisible();
});
