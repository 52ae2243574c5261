function value = slip_control_constraint(measure, j2_speed_rad_s, friction, total_kg, seed)
%SLIP_CONTROL_CONSTRAINT One measure of one trial, for a parametric constraint block.
%   value = slip_control_constraint(measure, j2_speed_rad_s, friction, total_kg, seed)
%
%   Every input and the output is one real number, which is what a block's parameters carry.
%
%   measure   1 to 3   the object's x, y and z at the end, m
%             4 to 6   its turns about x, y and z at the end, degrees
%             7        the largest force of any fingertip, N
%             8        held: 1 or 0
%             9        displacement in the hand, m
%             10       rotation in the hand, degrees
%             11       correction time, s; NaN if a slip never stopped
%
%   Calls in a row with the same settings share one trial. To vary other settings, copy this file
%   and change the pairs below. See also SLIP_CONTROL_TRIAL.

    persistent last_settings last_values
    narginchk(5, 5);
    if ~(isnumeric(measure) && isscalar(measure) && any(measure == 1:11))
        error('slip_control:input', 'measure must be a whole number from 1 to 11.');
    end
    settings = {'grip.j2_speed_rad_s', j2_speed_rad_s, 'object.friction', friction, ...
                'pour.total_kg', total_kg, 'seed', seed};
    if ~isequal(settings, last_settings)
        [position, orientation, ~, held, measures] = slip_control_trial(settings{:});
        last_values = [position, orientation, measures.peak_force_n, held, ...
                       measures.displacement_m, measures.rotation_deg, measures.correction_time_s];
        last_settings = settings;
    end
    value = last_values(measure);
end
