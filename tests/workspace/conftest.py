import pytest

from workbench.workspace.copying.copies import copy_workspace, materialise


@pytest.fixture(params=["copy", "fork"])
def make_copy(request):
    """Both ways to copy a project, which make the same promises."""
    if request.param == "copy":
        return lambda project, into, **options: copy_workspace(project.root, into, **options)
    return lambda project, into, **options: materialise(project.objects, project.take(), project.root, into, **options)
