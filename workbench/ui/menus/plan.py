"""The Plan menu."""

from workbench.ui.menus.entry import Menu

MENU: Menu = ()
