import { expect, test } from "@playwright/test";

test("the discount is shown", async ({ page }) => {
  await page.goto("/checkout");
  await page.waitForTimeout(2000);
  expect(await page.getByText("5% off").isVisible()).toBe(true);
});
