import {GROUP, KIND, VERSION} from '../model/terraform';
import {appUrl, asError, hasStatus, send} from './http';
import type {AppRef} from './types';

export type ActionName = 'approve' | 'plan-again' | 'suspend' | 'resume' | 'unlock';

export const rbacActionOf = (action: ActionName) => `action/${GROUP}/${KIND}/${action}`;

export async function runAction(app: AppRef, target: {namespace: string; name: string}, action: ActionName, parameters: Record<string, string> = {}) {
  const body = {
    ...app,
    group: GROUP,
    version: VERSION,
    kind: KIND,
    namespace: target.namespace,
    resourceName: target.name,
    action,
    resourceActionParameters: Object.entries(parameters).map(([name, value]) => ({name, value})),
  };
  await send(appUrl(app, 'resource/actions/v2'), {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(body)});
}

const rights = new Map<string, Promise<boolean>>();

/**
 * Argo CD's can-i takes only whole verbs, and says no to "action" even for an admin. So this names the action
 * for an object that can't exist: Argo CD checks the right first, and then finds nothing to act on.
 * It logs a warning for each refusal, so an answer is kept until the page is loaded again.
 */
export function mayRun(app: AppRef, action: ActionName): Promise<boolean> {
  const key = JSON.stringify([app, action]);
  const answer = rights.get(key) ?? runAction(app, {namespace: '', name: '(permission check)'}, action).then(() => true, error => !hasStatus(error, 403));
  rights.set(key, answer);
  return answer;
}

/** The text that the action's Lua gave to error(), without Argo CD's wrapping and the traceback. */
export function refusalOf(thrown: unknown): string {
  return asError(thrown).message.replace(/^.*?Lua resource action: (<string>:\d+: ?)?/s, '').replace(/\s*stack traceback:.*/s, '');
}
