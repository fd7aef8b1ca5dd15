export { respondingNode } from './respondingNode';
export { undoneTogether } from './undoneTogether';
