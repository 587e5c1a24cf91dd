#!/bin/sh
# Starts $_MIHENK_BROWSER without the address bar's pop-ups. Headless or not, Chromium loads them
# as pages for every new window, which is a quarter of the work of a short scenario.
# It heeds only the last --disable-features, so they are added to the list that Playwright gives.
for word do
    shift
    case $word in
        --disable-features=*) word=$word,WebUIOmniboxPopup,WebUIOmniboxAimPopup ;;
    esac
    set -- "$@" "$word"
done
exec "$_MIHENK_BROWSER" "$@"
