import type { Page } from "@playwright/test";
import { type Family, file } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import type { Server } from "../support/server.ts";
import { button, expect, heading, link, open, rows, test } from "../support/test.ts";
import { epcs, freshness, hear, NORTH, post, put, tile } from "../support/warehouse.ts";

const [WIDE, NARROW] = [epcs(1, 3), epcs(11, 2)];

function door(...types: string[]): Family {
  const parameters = (name: string) => [
    { name: "Model", kind: "text", value: `FD-${name}-1` },
    { name: "Fire Rating", kind: "text", value: name === "Wide" ? "90 min" : "30 min" },
    { name: "Max Storage", kind: "temperature", value: 25, unit: "°C" },
  ];
  const each = (name: string) => ({ name, parameters: parameters(name) });
  return { name: "Fire Door", collection: "Doors", category: "Doors", types: types.map(each) };
}

/** The wide doors are in the cage and the narrow ones on the dock. None is linked. */
async function deliver(server: Server): Promise<string> {
  const [id] = await server.addFamilies(door("Wide", "Narrow"));
  await put(server, "/sites/north", NORTH);
  const listed = (tags: string[], product: string) => tags.map((epc) => `${epc},${product}`);
  await post(server, "/items", [
    "epc,product",
    ...listed(WIDE, "FD-Wide-1"),
    ...listed(NARROW, "Small door"),
  ]);
  await hear(server, { reader: "cage", tags: WIDE }, { reader: "dock", tags: NARROW });
  return id;
}

function linkAll(server: Server) {
  return post(server, "/links", [
    "product,family,type",
    "FD-Wide-1,Fire Door,Wide",
    "Small door,Fire Door,Narrow",
  ]);
}

async function choose(page: Page, label: string, name: string, text: string) {
  await expect(page.getByLabel(label)).toBeEnabled();
  await page.getByLabel(label).setInputFiles(file(name, text));
}

test("goods are linked by suggestion, form and file, and a link that breaks is flagged", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("librarian");
  const id = await deliver(server);
  await open(page, "/stock");
  await checkPresentation(page);
  await link(page, "See the suggestions").click();
  await expect(rows(page, "Suggestions")).toHaveText([/FD-Wide-1.*Fire Door Wide.*Model/]);
  await checkPresentation(page);
  await button(page, "Link").click();
  await expect(page.getByText("There is nothing to suggest")).toBeVisible();

  await link(page, /^Links$/).click();
  await page.getByLabel("Product code").fill("Small door");
  await page.getByLabel("Family", { exact: true }).fill("Fire Door");
  await page.getByLabel("Type", { exact: true }).fill("Tall");
  await button(page, "Link").click();
  await expect(page.getByRole("alert")).toContainText('no type named "Tall"');
  await choose(
    page,
    "Choose a CSV file",
    "links.csv",
    "Product;Family;Type\nSmall door;Fire Door;Narrow\nX;Gate;A",
  );
  await expect(page.getByText("links.csv: 1 row accepted, 1 rejected.")).toBeVisible();
  await expect(rows(page, "Links")).toHaveText([/Narrow.*Small door22/, /Wide.*FD-Wide-133/]);

  await open(page, `/families/${id}?tab=stock`);
  await expect(rows(page, "Stock")).toHaveText([/Wide3Northcage 3/, /Narrow2Northdock 2/]);
  await page.getByLabel("Or one tag").fill(NARROW[0]);
  await button(page, "Link").click();
  await expect(rows(page, "Stock")).toHaveText([/Wide4Northcage 3dock 1/, /Narrow1/]);
  await hear(server, { reader: "belt", tags: epcs(21) });
  await post(server, "/items", ["epc,product", `${epcs(21)},Small door`]);
  await expect(rows(page, "Stock").last()).toHaveText(/Narrow2Northbelt 1dock 1/);

  await server.addFamilies(door("Wide"));
  await open(page, "/stock?broken=true");
  await expect(rows(page, "Links")).toHaveText([/Broken.*no longer has the type "Narrow"/]);
  await checkPresentation(page);
});

test("a schedule shows what is short, and where the rest is", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("supervisor");
  await deliver(server);
  await linkAll(server);
  await open(page, "/stock/schedules");
  const text =
    '"Doors"\n"Family"\t"Type"\t"Count"\n"Fire Door"\t"Wide"\t"5"\n"Fire Door"\t"Narrow"\t"1"\n"Gate"\t"Tall"\t"1"';
  await choose(page, "Choose a schedule", "Block 1 & 2 (50%).txt", text);
  await expect(heading(page)).toHaveText("Block 1 & 2 (50%)");
  await expect(rows(page, "Needs")).toHaveText([/Wide532 shortNorthcage 3/, /Narrow12Enough/]);
  await expect(rows(page, "Unmatched rows")).toHaveText([/Gate: Tall.*No family is named/]);
  await page.reload();
  await checkPresentation(page);
  await link(page, "All schedules").click();
  await expect(link(page, "Block 1 & 2")).toBeVisible();
  await checkPresentation(page);
});

test("a query that joins stock is composed, saved, and narrows the dashboard", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("supervisor");
  await deliver(server);
  await linkAll(server);
  await open(page, "/query");
  await page.getByLabel("Table to join").selectOption("Stock, by site and zone");
  await expect(page.getByRole("table").locator("tbody tr")).toHaveText([
    /Narrow.*north.*dock.*2/,
    /Wide.*north.*cage.*3/,
  ]);

  const field = { origin: "parameter", name: "Fire Rating", kind: "text" };
  const composition = { conditions: [{ field, operator: "is", values: ["90 min"] }] };
  await server.api(
    "POST",
    "/queries",
    JSON.stringify({ name: "Rated", composition }),
    "application/json",
  );
  await open(page, "/warehouses/north");
  await expect(tile(page, "dock")).toHaveAccessibleName(/2 tags/);
  await page.getByLabel("Goods").selectOption("Rated");
  await expect(tile(page, "dock")).toHaveAccessibleName(/0 tags/);
  await expect(freshness(page)).toHaveText("Live");
  await post(server, "/items", ["epc,product", `${epcs(21)},FD-Wide-1`]);
  await hear(server, { reader: "cage", tags: epcs(21, 2) });
  await expect(tile(page, "cage")).toHaveAccessibleName(/4 tags/);
  await page.reload();
  await checkPresentation(page);
});

test("a rule chooses goods by a parameter, and takes its limit from another", async ({
  page,
  server,
  signInAs,
}) => {
  await signInAs("supervisor");
  await deliver(server);
  await open(page, "/alerts/rules?new=true");
  await button(page, "Choose by a parameter of its type").click();
  await page.getByLabel("Parameter", { exact: true }).fill("Fire Rating");
  await page.getByLabel("Equals").fill("90 min");
  await page.getByLabel("Upper limit from parameter").fill("Max Storage");
  await page.getByLabel("For", { exact: true }).fill("5");
  await checkPresentation(page);
  await button(page, "Save rule").click();
  await expect(page.getByRole("list", { name: "Rules" })).toContainText(
    "a tag (Fire Rating = 90 min) is where the temperature is above its Max Storage for 5 minutes",
  );
});
