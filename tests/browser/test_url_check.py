"""The globs of `url`, as people write them."""

import pytest

from mihenk.browser.measuring.checks.url import matches

SITE = "http://shop.test:3000"


@pytest.mark.parametrize(
    ("glob", "fitting", "others"),
    [
        ("/", ["/", "/#/", "/?"], ["/cart", "/#/active"]),
        ("/cart", ["/cart", "/cart/", "/cart#"], ["/carts", "/a/cart", "/cart?a=1", "/#/cart"]),
        ("**/cart", ["/cart", "/a/b/cart", "/#/cart"], ["/mycart", "/login?next=/cart"]),
        ("cart.html", ["/a/cart.html"], ["/mycart.html"]),
        ("*#/active", ["/#/active", "/a/b.html#/active"], ["/#/", "/active"]),
        ("#/active", ["/a/#/active"], ["/#/inactive"]),
        ("/search?q=*", ["/search?q=a/b&c=d"], ["/search", "/searchXq=a"]),
        ('"/s?q=çay demi"', ["/s?q=%C3%A7ay+demi", "/s?q=%C3%A7ay%20demi"], ["/s?q=cay+demi"]),
        ("/login*", ["/login", "/login?next=/a/b"], ["/login/help"]),
        ("/items/*", ["/items/3"], ["/items/3/edit", "/items", "/items/"]),
        ("/items/**", ["/items/3/edit"], ["/item"]),
        ("*page=2*", ["/a/b?page=2&c"], ["/a?page=3"]),
        (f"{SITE}/cart", ["/cart"], ["/"]),
        ("http://shop.test:*/cart", ["/cart"], ["/a/cart"]),
        ("shop.test:3000/cart", ["/cart"], ["/"]),
        ("*a" * 30 + "b", [], ["/" + "a" * 2000]),
    ],
)
def test_globs(glob, fitting, others):
    found = [path for path in (*fitting, *others) if matches(glob.strip('"'), SITE + path)]
    assert found == fitting
