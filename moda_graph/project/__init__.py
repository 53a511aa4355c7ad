"""`Project`, the entry to the API. Its methods are in the modules beside this one, a job to each."""

from moda_graph.project.analyses import AnalysisMethods
from moda_graph.project.database import DatabaseMethods
from moda_graph.project.graph import GraphMethods
from moda_graph.project.runs import RunMethods
from moda_graph.project.stages import StageMethods

__all__ = ["Project"]


class Project(GraphMethods, AnalysisMethods, StageMethods, RunMethods, DatabaseMethods):
    """A workspace folder, with the database that holds its knowledge graph and its runs.

    Every analysis starts from a project. Build the knowledge graph once with `fetch` and `build`, and then analyse any
    number of studies with `run`. Making a project writes nothing, and the database is opened when it is first needed.
    Use the project in a `with` block, or call `close`, to let go of the database.

    Args:
        workspace: The folder for the graph, the downloads and the runs. By default it is the environment variable
            `MODA_WORKSPACE`, or else `moda-workspace` in the current folder.
        neo4j: The address of a Neo4j server, such as `bolt://localhost:7687`. By default it is `NEO4J_URI`, and if that
            is not set the embedded database is used. Give `""` to use the embedded database even if it is set.
        password: The server's password, by default `NEO4J_PASSWORD`. The rest of the login comes from `NEO4J_USERNAME`
            and `NEO4J_DATABASE`.

    Examples:
        >>> with moda.Project("..") as project:  # from moda-demo/simulated
        ...     hubs = project.get_run().hubs
    """
