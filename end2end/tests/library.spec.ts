import { family, JOINERY } from "../support/files.ts";
import {
  button,
  cards,
  expect,
  heading,
  link,
  open,
  region,
  rows,
  section,
  test,
} from "../support/test.ts";

test.beforeEach(async ({ server, signInAs }) => {
  await server.addFamilies(...JOINERY);
  await signInAs("viewer");
});

test("search, facets and layout live in the address, and Back undoes each", async ({ page }) => {
  await open(page, "/");
  const search = page.getByLabel("Search names and values");
  await page.keyboard.press("/");
  await page.keyboard.type("防火");
  await expect(search).toHaveValue("防火");
  await expect(cards(page)).toHaveText(["单扇防火门"]);
  await search.fill("pine");
  await expect(cards(page)).toHaveText(["Barn Door", "Sash Window"]);

  await link(region(page, "Category"), "Windows 1").click();
  await link(page, "Table").click();
  await expect(page).toHaveURL("/?q=pine&category=Windows&view=table");
  await expect(rows(page, "Families")).toHaveText([/^Sash WindowWindows/]);

  await page.goBack();
  await page.goBack();
  await expect(cards(page)).toHaveText(["Barn Door", "Sash Window"]);
  await page.goForward();
  await link(page, "Remove Category: Windows").click();
  await expect(page).toHaveURL("/?q=pine");
  await page.goBack();
  await page.goBack();
  await page.goBack();
  await expect(cards(page)).toHaveCount(4);
  await expect(search).toHaveValue("");
});

test("conditions suggest names and values, and take any unit", async ({
  page,
  expectFailedRequest,
}) => {
  await open(page, "/");
  const name = page.getByLabel("Parameter name");
  await name.fill("wid");
  await expect(page.locator("#parameter-names option:only-child")).toHaveAttribute(
    "value",
    "Width",
  );
  await name.fill("Width");
  await expect(page.getByLabel("At most")).toHaveAttribute("placeholder", "At most (mm)");
  await page.getByLabel("At least").fill("3'");
  await page.getByLabel("At most").fill("1000");
  await button(page, "Add condition").click();
  await expect(cards(page)).toHaveText(["Flush Door", "单扇防火门"]);

  await name.fill("Finish");
  await expect(page.locator("#parameter-values option[value=Oak]")).toBeAttached();
  await page.getByLabel("Equals").fill("Knotty Pine");
  await page.keyboard.press("Enter");
  await expect(page.getByText("No family matches")).toBeVisible();
  await link(page, "Remove Width ≥ 3' and ≤ 1000 mm").click();
  await expect(cards(page)).toHaveText(["Barn Door"]);

  expectFailedRequest(400);
  await name.fill("Width");
  await page.getByLabel("At least").fill("broad");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("broad");
  await link(page, "Clear all").click();
  await expect(cards(page)).toHaveCount(4);
});

test("a long list is sorted and paged, and Back returns to the same place", async ({
  page,
  server,
}) => {
  const chairs = Array.from({ length: 150 }, (_, n) =>
    family(`Chair ${100 + n}`, "Furniture", "Ash", [450]),
  );
  await server.addFamilies(...chairs);
  await open(page, "/");
  await page.getByLabel("Sort by").selectOption("Most types");
  await expect(cards(page).first()).toHaveText("Flush Door");
  const pageSize = await cards(page).count();

  await link(page, "Next").click();
  await expect(page).toHaveURL("/?sort=types&page=2");
  const last = cards(page).last();
  await expect(cards(page).first()).toHaveText(`Chair ${100 + pageSize - 2}`);
  const name = await last.innerText();
  await last.click();
  await expect(heading(page)).toHaveText(name);
  await page.goBack();
  await expect(last).toBeInViewport();
});

test("a page that fails says so, and can try again", async ({ page, expectFailedRequest }) => {
  expectFailedRequest("ERR_FAILED");
  await open(page, "/query/saved");
  await page.route("**/api/v1/families*", (route) => route.abort(), { times: 1 });
  await section(page, "Library");
  await expect(page.getByRole("alert")).toContainText("The server did not answer");
  await button(page, "Try again").click();
  await expect(cards(page)).toHaveCount(4);
});

test("a parameter's values lead to their families", async ({ page }) => {
  await open(page, "/parameters");
  await expect(rows(page, "Parameters")).toHaveText(["Finishmaterial46", "Widthlength46"]);
  await page.getByLabel("Kind").selectOption("length");
  await expect(rows(page, "Parameters")).toHaveText([/^Width/]);
  await link(page, "Width").click();
  await page.locator(".histogram a").last().click();
  await expect(cards(page)).toHaveText(["Barn Door"]);

  await section(page, "Parameters");
  await page.getByLabel("Search parameter names").fill("fin");
  await expect(rows(page, "Parameters")).toHaveCount(1);
  await link(page, "Finish").click();
  await link(page, "Oak").click();
  await expect(cards(page)).toHaveText(["Flush Door"]);
});

test.describe("before any script has run", () => {
  test.use({ javaScriptEnabled: false });

  test("facets, search, conditions and queries work as links and plain forms", async ({ page }) => {
    await page.goto("/");
    await link(region(page, "Category"), "Doors 3").click();
    await page.getByLabel("Parameter name").fill("Width");
    await page.getByLabel("At least").fill("1 m");
    await button(page, "Add condition").click();
    await expect(cards(page)).toHaveText(["Barn Door", "单扇防火门"]);
    await page.getByLabel("Any material contains").fill("pine");
    await page.keyboard.press("Enter");
    await expect(cards(page)).toHaveText(["Barn Door"]);

    await section(page, "Query");
    await page.getByRole("link", { name: "Editor", exact: true }).click();
    await page.getByRole("textbox", { name: "SQL" }).fill("SELECT count(*)\nFROM types");
    await button(page, "Run").click();
    await expect(rows(page, "Answer")).toHaveText(["6"]);
  });
});
