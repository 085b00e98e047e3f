import { Session, type Runtime } from 'node:inspector';
import { runInThisContext } from 'node:vm';
import { Refusal } from '../refusal';

export type AnyFunction = (...args: never[]) => unknown;

const OBJECT_GROUP = 'tsycl';
/** The inspector holds what it has seen until this many looks, or the turn, are over. */
const LOOKS_PER_RELEASE = 16;

/** An in-process inspector session. It opens no port, and answers synchronously. */
export class Inspector {
  private static instance?: Inspector;

  readonly session = new Session();
  /** Carries values between the program and the inspector, which knows them only by id. */
  private readonly mailbox: { value?: unknown } = {};
  private readonly mailboxId: string;
  private unreleased = 0;

  static get shared(): Inspector {
    try {
      return (Inspector.instance ??= new Inspector());
    } catch (error) {
      throw new Refusal(
        undefined,
        `A kernel's captured variables cannot be read: ${(error as Error).message}.`,
        'Allow node:inspector, or pass everything as arguments of a named kernel.',
      );
    }
  }

  private constructor() {
    this.session.connect();
    // Under jest, `globalThis` is a sandbox that the inspector's expressions do not see.
    const mainGlobal = runInThisContext('globalThis') as Record<string, unknown>;
    mainGlobal.tsyclMailbox = this.mailbox;
    this.mailboxId = this.post<Runtime.EvaluateReturnType>('Runtime.evaluate', {
      expression: 'tsyclMailbox',
    }).result.objectId!;
    delete mainGlobal.tsyclMailbox;
  }

  post<Reply>(method: string, params: object = {}): Reply {
    let failure: Error | null = null;
    let reply: unknown;
    this.session.post(method, params, (error, result) => {
      failure = error;
      reply = result;
    });
    if (failure) throw failure;
    return reply as Reply;
  }

  /** One of the engine's own properties of a function, such as `[[Scopes]]`. */
  internalProperty(fn: AnyFunction, name: string): unknown {
    try {
      this.mailbox.value = fn;
      const objectId = this.callOnMailbox('function () { return this.value; }').objectId;
      const property = this.post<Runtime.GetPropertiesReturnType>('Runtime.getProperties', {
        objectId,
        ownProperties: true,
      }).internalProperties?.find((candidate) => candidate.name === name)?.value;
      if (!property?.objectId) return property?.value;
      // Asking the inspector for the properties instead would describe every value in scope.
      this.callOnMailbox('function (value) { this.value = value; }', property.objectId);
      return this.mailbox.value;
    } finally {
      this.mailbox.value = undefined;
      if (this.unreleased++ === 0) void Promise.resolve().then(() => this.release());
      if (this.unreleased === LOOKS_PER_RELEASE) this.release();
    }
  }

  private release(): void {
    if (this.unreleased === 0) return;
    this.unreleased = 0;
    this.post('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
  }

  private callOnMailbox(functionDeclaration: string, argumentId?: string): Runtime.RemoteObject {
    return this.post<Runtime.CallFunctionOnReturnType>('Runtime.callFunctionOn', {
      objectId: this.mailboxId,
      functionDeclaration,
      arguments: argumentId ? [{ objectId: argumentId }] : [],
      objectGroup: OBJECT_GROUP,
    }).result;
  }
}
