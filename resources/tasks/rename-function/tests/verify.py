import unittest
import warnings
from pathlib import Path

from blog import links, templates, text


class Rename(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("error")

    def test_the_new_name_behaves_as_the_old_did(self):
        self.assertEqual(text.slugify(" Tea & 2 Cakes! "), "tea-2-cakes")

    def test_the_old_name_works_and_warns(self):
        with self.assertWarnsRegex(DeprecationWarning, "slugify"):
            self.assertEqual(text.mk("A b"), "a-b")

    def test_links_give_no_warning(self):
        self.assertEqual(links.permalink(2024, "A b"), "/2024/a-b/")

    def test_templates_give_no_warning(self):
        self.assertEqual(templates.render("{title|slug} {title|upper}", title="A b"), "a-b A B")

    def test_the_readme_shows_only_the_new_name(self):
        readme = Path("README.md").read_text()
        self.assertIn("slugify", readme)
        self.assertNotRegex(readme, r"\bmk\b")


if __name__ == "__main__":
    unittest.main()
