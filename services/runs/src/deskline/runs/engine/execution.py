"""The step loop. Starting a run and recovering one are the same thing: a claim, then this."""

import asyncio
from functools import partial

import structlog
from opentelemetry.trace import SpanKind
from prometheus_client import Counter

from deskline.chassis.ids import new_id
from deskline.chassis.tasks import persist
from deskline.chassis.telemetry import span
from deskline.contracts import run_events as events
from deskline.contracts.errors import INTERNAL_FAILURE, Code, DesklineError, Failure
from deskline.contracts.parts import ErrorPart, TextKind, ToolCallPart, ToolResultPart, text_of
from deskline.contracts.runs import RunEnded, RunStatus
from deskline.contracts.usage import CallOutcome
from deskline.runs.agents import store as agents
from deskline.runs.agents.definitions import Agent
from deskline.runs.engine import metering, store
from deskline.runs.engine.engine import Engine
from deskline.runs.engine.recorder import Recorder
from deskline.runs.engine.state import ClaimedRun, ClaimLostError
from deskline.runs.engine.transcript import BYTES_PER_TOKEN, transcript
from deskline.runs.models.protocol import (
    AssistantMessage,
    ModelMessage,
    Prompt,
    ProviderError,
    Response,
    ToolCall,
    ToolMessage,
)
from deskline.runs.reading.shown import as_shown

MAX_CRASHES = 3

log = structlog.get_logger(__name__)
endings = Counter("deskline_runs_ended", "Runs that ended on this worker", ["status"])


class _CancelRequestedError(Exception):
    pass


class Execution:
    def __init__(self, engine: Engine, run: ClaimedRun) -> None:
        self._engine = engine
        self.run = run
        self.recorder = Recorder(engine, run)
        self._log = self.recorder.log
        self._interruptible: asyncio.Timeout | None = None
        self._characters_left = 0

    def request_cancel(self) -> None:
        """Only a model call is interrupted. A checkpoint is always seen through."""
        self.run.cancel_requested = True
        if self._interruptible:
            self._interruptible.reschedule(0)
            self._interruptible = None

    async def run_to_end(self) -> store.Committed:
        with span("run", parent=self.run.trace) as current:
            current.set_attribute("deskline.run.id", self.run.id)
            try:
                await self._take_steps()
                self._end(RunStatus.COMPLETED, events.RunCompleted())
            except _CancelRequestedError:
                self._end(RunStatus.CANCELLED, events.RunCancelled())
            except DesklineError as error:
                self._fail(error.failure)
            except ClaimLostError:
                raise
            except Exception:
                log.exception("a run failed", run_id=self.run.id)
                self._fail(INTERNAL_FAILURE)
            committed = await self.recorder.checkpoint(last=True)
        endings.labels(self.run.status).inc()
        return committed

    async def _take_steps(self) -> None:
        run = self.run
        if run.status is not RunStatus.QUEUED:
            await self._recover()
        self._check_may_go_on()
        agent = await persist(self._find_agent)
        messages = transcript(await persist(partial(store.exchanges, self._engine.database, run)))
        if run.status is RunStatus.QUEUED:
            run.status = RunStatus.RUNNING
            self._log.stage(events.RunStarted())
        while True:
            answer = await self._call_model(agent, messages)
            added: list[ModelMessage] = [answer, *map(self._refuse_tool, answer.tool_calls)]
            self.recorder.finish_step(added if answer.text or answer.tool_calls else [])
            if not answer.tool_calls:
                return
            messages += added
            self._check_may_go_on()

    async def _recover(self) -> None:
        """Withdraw the unfinished step so as to take it again, unless the run is to end here."""
        run, progress = self.run, self.run.progress
        shown, _ = await as_shown(
            self._engine.tail, run.id, run.parts, run.sequence, run.tail_position
        )
        ends_here = run.cancel_requested or run.crashes >= MAX_CRASHES
        standing = shown if ends_here else shown[: progress.settled_parts]
        self._log.jump()
        self._log.stage(events.MessageReset(run.reply_id, standing))
        if progress.open_call:
            tokens = metering.estimate(progress.open_call, shown[progress.settled_parts :])
            self.recorder.settle_call(tokens, "orphaned")

    def _check_may_go_on(self) -> None:
        run, settings = self.run, self._engine.settings
        if run.cancel_requested:
            raise _CancelRequestedError
        if run.crashes >= MAX_CRASHES:
            message = f"Workers stopped {MAX_CRASHES} times during one step of this run."
            raise DesklineError(Code.WORKER_CRASHED, message, retryable=True)
        if run.progress.steps >= settings.max_run_steps:
            message = f"The run needs more steps; {settings.limit('max_run_steps')}."
            raise DesklineError(Code.LIMIT_EXCEEDED, message)
        if run.progress.tokens >= settings.max_run_tokens:
            raise self._out_of_tokens()

    def _out_of_tokens(self) -> DesklineError:
        limit = self._engine.settings.limit("max_run_tokens")
        return DesklineError(Code.LIMIT_EXCEEDED, f"The run needs more tokens; {limit}.")

    async def _find_agent(self) -> Agent:
        """The current version when the run starts, and that same version ever after."""
        run, agent = self.run, None
        scope = self._engine.database, run.company, run.template
        if run.agent_company and run.agent_id and run.agent_version:
            agent = await agents.pinned(*scope, run.agent_company, run.agent_id, run.agent_version)
        elif not (agent := await agents.current(*scope, run.agent_id)):
            raise DesklineError(Code.NOT_FOUND, "The conversation's agent is no longer configured.")
        run.agent_company, run.agent_id, run.agent_version = agent.company, agent.id, agent.version
        if agent.definition.model and not agent.model:
            message = f"The agent's model {agent.definition.model!r} is no longer configured."
            raise DesklineError(Code.NOT_FOUND, message)
        return agent

    async def _call_model(self, agent: Agent, messages: list[ModelMessage]) -> AssistantMessage:
        run, definition = self.run, agent.definition
        prompt = Prompt(
            instructions=definition.instructions,
            messages=messages,
            said=run.text,
            step=run.progress.steps + 1,
            temperature=definition.temperature,
            max_output_tokens=definition.max_output_tokens,
        )
        call = metering.open_call(agent.model, prompt) if agent.model else None
        run.progress.open_call = call
        committed = await self.recorder.checkpoint()
        if committed.cancel_requested or run.cancel_requested:
            run.progress.open_call = None  # never made, so nothing to meter
            raise _CancelRequestedError

        response = Response(self._write)
        outcome: CallOutcome = "failed"
        try:
            with span(f"chat {call.model if call else 'echo'}", SpanKind.CLIENT):
                await self._stream(agent, prompt, response)
            outcome = "completed"
        except _CancelRequestedError:
            outcome = "cancelled"
            raise
        except ProviderError as error:
            if not error.billable and not self.recorder.unsettled_parts:
                response.tokens = metering.NOTHING_USED
            raise
        finally:
            written = self.recorder.unsettled_parts
            if call:
                tokens = response.tokens or metering.estimate(call, written, response.tool_calls)
                self.recorder.settle_call(tokens, outcome)
        for tool_call in response.tool_calls:
            tool_call.id = tool_call.id or f"call_{new_id()}"
        return AssistantMessage(text_of(written), tuple(response.tool_calls))

    async def _stream(self, agent: Agent, prompt: Prompt, response: Response) -> None:
        tokens_left = self._engine.settings.max_run_tokens - self.run.progress.tokens
        self._characters_left = tokens_left * BYTES_PER_TOKEN
        try:
            async with asyncio.timeout(None) as self._interruptible:
                await self._engine.providers.adapter(agent.model).respond(prompt, response)
        except TimeoutError:
            raise _CancelRequestedError from None
        finally:
            self._interruptible = None

    def _write(self, kind: TextKind, text: str) -> None:
        self._characters_left -= len(text)
        if self._characters_left < 0:
            raise self._out_of_tokens()
        self._log.write_text(kind, text)

    def _refuse_tool(self, call: ToolCall) -> ToolMessage:
        """Models call tools that they were never offered. Told so, they usually answer instead."""
        output, reply_id = f"There is no tool named {call.name!r}.", self.run.reply_id
        called = ToolCallPart(
            id=self._log.next_part_id(), type="tool-call", toolCallId=call.id, toolName=call.name
        )
        self._log.stage(events.PartAdded(reply_id, called))
        result = ToolResultPart(
            id=self._log.next_part_id(),
            type="tool-result",
            toolCallId=call.id,
            toolName=call.name,
            output=output,
            isError=True,
        )
        self._log.stage(events.PartAdded(reply_id, result))
        self._log.stage(events.ToolFailed(call.id, call.name))
        return ToolMessage(call.id, call.name, output)

    def _fail(self, failure: Failure) -> None:
        self._keep_unfinished_text()
        self.run.error = failure
        part = ErrorPart(
            id=self._log.next_part_id(),
            type="error",
            code=failure.code,
            message=failure.message,
            retryable=failure.retryable,
        )
        self._log.stage(events.PartAdded(self.run.reply_id, part))
        self._end(RunStatus.FAILED, events.RunFailed(failure))

    def _end(self, status: RunStatus, event: events.Payload) -> None:
        run = self.run
        self._keep_unfinished_text()
        run.status = status
        self._log.stage(event)
        self.recorder.add_fact(RunEnded(run.company, run.conversation_id, run.id, status))

    def _keep_unfinished_text(self) -> None:
        """The person has read it, so later prompts have it too."""
        if text := text_of(self.recorder.unsettled_parts):
            self.recorder.finish_step([AssistantMessage(text)])
