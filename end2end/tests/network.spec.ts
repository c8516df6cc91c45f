import { join } from "node:path";
import { checkPresentation } from "../support/presentation.ts";
import { Server } from "../support/server.ts";
import { button, expect, open, rows, section, test } from "../support/test.ts";
import { epcs, hear, NORTH, post, put, reads } from "../support/warehouse.ts";

test("an admin pairs two servers, and watches goods go from one to the other", async ({
  page,
  server,
  folder,
  signInAs,
  expectFailedRequest,
}) => {
  expectFailedRequest(400);
  const other = await Server.start(join(folder, "other"));
  try {
    await put(server, "/sites/north", NORTH);
    await put(other, "/sites/south", { ...NORTH, name: "<b>South</b>" });
    await signInAs("admin");
    await open(page, "/network");
    await expect(page.getByText("No warehouse ships to another yet")).toBeVisible();

    await section(page, "Peers");
    await button(page, "Make a code").click();
    const code = page.getByLabel("Code", { exact: true });
    await expect(code).toHaveValue(/^tlyi/);
    await expect(rows(page, "Peers")).toContainText("Invited");
    await page.getByLabel("The other server's code").fill(await code.inputValue());
    await button(page, "Pair").click();
    await expect(page.getByRole("alert")).toContainText("this server's own");
    await checkPresentation(page);
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Remove").click();
    await expect(page.getByText("This server has no peers yet")).toBeVisible();

    const invitation = await other.api("POST", "/invitations", JSON.stringify({ url: other.url }));
    await page.getByLabel("The other server's code").fill(invitation.code);
    await button(page, "Pair").click();
    await expect(rows(page, "Peers")).toContainText(`${other.url}Up`);

    await open(page, "/warehouses/north/setup?tab=shipping");
    await page.getByLabel("<b>South</b>").check();
    await button(page, "Save").click();
    await expect(page.getByText("Saved", { exact: true })).toBeVisible();
    await expect.poll(async () => (await other.api("GET", "/network")).links).toHaveLength(1);

    await section(page, "Network");
    const goods = epcs(1, 3);
    await hear(
      server,
      { reader: "gate", tags: goods, from: 120, to: 110 },
      { reader: "cage", tags: epcs(9), from: 120 },
    );
    const inTransit = page.locator(".figures div", { hasText: "Tags in transit" }).locator("dd");
    await expect(inTransit).toHaveText("3");
    await post(other, "/sites/south/reads", reads({ reader: "dock", tags: goods, from: 20 }));
    await expect(inTransit).toHaveText("0");
    await expect(rows(page, "Links")).toHaveText(/^North<b>South<\/b>Working0[1-9]\d* B$/);
    await checkPresentation(page);

    await open(page, `/items/${goods[0]}`);
    await expect(rows(page, "Stays")).toContainText(["North", "<b>South</b>"]);
    const there = rows(page, "Stays").last().getByRole("link");
    await expect(there).toHaveAttribute("href", new RegExp(`^${other.url}/warehouses/south`));
    await checkPresentation(page);
  } finally {
    await other.stop();
  }
  await expect(page.getByText("these sites are missing: <b>South</b>.")).toBeVisible();
  await section(page, "Network");
  await put(server, "/sites/north", { ...NORTH, ships_to: ["south"] });
  await expect(rows(page, "Peers")).toContainText("could not be reached");
  await expect(rows(page, "Warehouses").last()).toContainText("Out of touch");
});
