function [position, orientation, force, held, measures] = slip_control_trial(varargin)
%SLIP_CONTROL_TRIAL Run one simulated trial and return its measures.
%   [position, orientation, force, held, measures] = slip_control_trial(KEY, VALUE, ...)
%
%   A KEY is 'scenario', 'seed', or any setting that `slip-control settings` lists:
%
%       [~, ~, force, held] = slip_control_trial('scenario', 'paper_cup', 'pour.total_kg', 0.2)
%
%   The first three outputs are the state at the end of the trial.
%
%   position     1x3, m: the object's centre, from the robot's base
%   orientation  1x3, degrees: its turns about the world's x, y and z axes, in that order
%   force        1x5, N: the normal force of ff, mf, rf, lf and th
%   held         1 or 0
%   measures     a struct of these and the result's fields; one without a value is NaN
%
%   It runs `slip-control` from the PATH or, if the environment variable SLIP_CONTROL_PYTHON
%   names a Python interpreter, the package that is installed there.

    if mod(nargin, 2) ~= 0
        error('slip_control:input', 'Give keys and values in pairs, such as ''seed'', 3.');
    end
    request = struct('format', 'slip_control.request', 'version', 1);
    request.settings = {};
    for index = 1:2:nargin
        key = varargin{index};
        value = varargin{index + 1};
        if ~(ischar(key) || isstring(key))
            error('slip_control:input', 'Argument %d must be a key, such as ''seed''.', index);
        end
        key = char(key);
        if isnumeric(value) && ~(isreal(value) && all(isfinite(value(:))))
            error('slip_control:input', '%s must be a finite real number.', key);
        end
        if any(strcmp(key, {'scenario', 'seed'}))
            request.(key) = value;
        else
            request.settings{end + 1} = {key, value};
        end
    end

    % What the caller gave travels in a file, and never through the shell.
    folder = tempname();
    mkdir(folder);
    request_file = fullfile(folder, 'request.json');
    reply_file = fullfile(folder, 'reply.json');
    tidy = onCleanup(@() remove(folder, {request_file, reply_file}));
    file = fopen(request_file, 'w', 'n', 'UTF-8');
    fprintf(file, '%s', jsonencode(request));
    fclose(file);

    program = 'slip-control';
    python = getenv('SLIP_CONTROL_PYTHON');
    if ~isempty(python)
        program = [quoted(python) ' -m slip_control'];
    end
    [status, said] = system([program ' exchange ' quoted(request_file) ' ' quoted(reply_file) ' 2>&1']);
    if status == 127
        error('slip_control:missing', ...
              'Put slip-control on the PATH, or set SLIP_CONTROL_PYTHON: %s', strtrim(said));
    elseif status ~= 0
        said = strrep(strtrim(said), ['error: ' request_file ': '], '');
        error('slip_control:trial', '%s', regexprep(said, '^error: ', ''));
    end

    measures = jsondecode(fileread(reply_file));
    if measures.version > 1
        error('slip_control:version', ...
              'The reply has version %d; take this function from the same release.', measures.version);
    end
    measures = rmfield(measures, {'format', 'version'});
    names = fieldnames(measures);
    for index = 1:numel(names)
        value = measures.(names{index});
        if isnumeric(value) && isempty(value)
            measures.(names{index}) = NaN;
        elseif isnumeric(value) || islogical(value)
            measures.(names{index}) = double(value(:).');
        end
    end
    position = measures.position_m;
    orientation = measures.orientation_deg;
    force = measures.force_n;
    held = measures.held;
end

function text = quoted(word)
    text = ['''' strrep(word, '''', '''\''''') ''''];
end

function remove(folder, files)
    for index = 1:numel(files)
        if exist(files{index}, 'file')
            delete(files{index});
        end
    end
    rmdir(folder);
end
