"""Connecting a model, and giving it a key."""

from deskline.contracts import models
from deskline.contracts.models import CredentialStatus, InferenceStatus
from deskline.gateway.graphql.context import Context
from deskline.gateway.rest.routing import route


@route("GET", "/inference")
async def get_inference(context: Context) -> InferenceStatus:
    """The default model. With none, `cognition` is `echo`."""
    listed = await context.call(models.ListModels())
    return InferenceStatus("model", listed[0]) if listed else InferenceStatus("echo", None)


@route("PUT", "/inference")
async def put_inference(context: Context, body: models.ModelConnection) -> InferenceStatus:
    """For admins. Sets the model `id`, or else the default one. A new address clears its key."""
    return InferenceStatus("model", await context.call(models.ConnectModel(body)))


@route("DELETE", "/inference/{modelId}")
async def delete_inference(context: Context, model_id: str) -> None:
    """For admins. Undoes all that the API has done to a model, and deletes its stored key."""
    await context.call(models.DisconnectModel(model_id))


@route("GET", "/credential")
async def get_credential(context: Context) -> CredentialStatus:
    """Whether the default model has a key. The key itself is never returned."""
    return await context.call(models.GetCredential())


@route("PUT", "/credential")
async def put_credential(context: Context, body: models.ModelCredential) -> CredentialStatus:
    """For admins. Stores the key of `modelId`, or else of the default model. Null deletes it."""
    return await context.call(models.PutCredential(body))


ROUTES = [get_inference, put_inference, delete_inference, get_credential, put_credential]
